"""Installing and running pretrained networks. The only user of ONNX Runtime."""
