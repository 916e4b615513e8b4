// A compilation's title card, or a band of words for a passage. A point is a pixel.
#import "report-style.typ": passage, typed

#let data = json(bytes(sys.inputs.data))
#let width = data.width * 1pt
#let grey = luma(185)

#set text(font: "Libertinus Serif", fill: white, ligatures: false, number-width: "tabular")
#let fontless = if sys.inputs.fontless != "0" [[U+…] is a character for which there was no font.]

#if "band" in data {
  set page(fill: luma(36), width: width, height: auto, margin: (x: width / 112, y: width / 110))
  set text(size: width / 44)
  set par(leading: 0.4em)
  [#strong(data.band.lead) #h(0.6em) #typed(data.band.words) #fontless]
} else {
  let height = data.height * 1pt
  let unit = calc.min(width / 32, height / 19)
  set page(fill: black, width: width, height: height, margin: (x: 2 * unit, y: unit))
  let card(size) = block(width: width - 4 * unit, {
    set text(size: size)
    set par(spacing: 0.9em)
    block(text(size: 0.8em, fill: grey, typed(data.card.above)))
    block(text(size: 1.5em, weight: "bold", typed(data.card.heading, run: 26)))
    if data.card.words != "" { passage(data.card.words) }
    line(length: 100%, stroke: 0.04em + luma(90))
    block(text(size: 0.7em, fill: grey, (..data.card.details.map(typed), fontless).filter(it => it != none).join(linebreak())))
  })
  context {
    let size = unit
    while measure(card(size)).height > height - 2 * unit { size *= 0.9 }
    place(horizon, card(size))
  }
}
