// The caption band of a clip or still: one page for its words, then one for each character of its
// running clock. A point is a pixel.
#let data = json(bytes(sys.inputs.data))
#let size = data.size * 1pt

#set page(fill: black, height: auto, margin: 0pt)
#set text(font: "DejaVu Sans Mono", size: size, fill: white, top-edge: 0.95em, bottom-edge: -0.35em)
#set par(leading: 0pt)

#page(width: data.width * 1pt, margin: (x: size / 2, top: size / 4), {
  data.words
  if sys.inputs.fontless != "0" { "  ·  [U+…] is a character for which there was no font" }
})
#for character in data.alphabet.clusters() {
  page(width: calc.ceil(0.6 * data.size) * 1pt, height: calc.ceil(1.55 * data.size) * 1pt, character)
}
