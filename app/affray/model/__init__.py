"""Attribute model, action vectors, classifiers and the model file. Arrays in, arrays out."""
