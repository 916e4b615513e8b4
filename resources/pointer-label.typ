// A pointer's label, black on white. A point is a pixel.
#set page(fill: white, width: auto, height: 96pt, margin: (x: 20pt, y: 0pt))
#set text(font: "DejaVu Sans Mono", weight: "bold", size: 66pt, tracking: -2pt)
#align(horizon, json(bytes(sys.inputs.data)).words)
