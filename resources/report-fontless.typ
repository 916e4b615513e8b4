// Which characters no font has. Typst does not say, but it draws the same box for each of them, so
// their ink measures exactly as that of a character which Unicode will never assign.
#set text(size: 100pt, top-edge: "bounds", bottom-edge: "bounds")
#context {
  let empty-box = measure("\u{10FFFF}")
  let fontless = json(bytes(sys.inputs.characters)).filter(it => measure(it) == empty-box)
  [#metadata(fontless) <fontless>]
}
