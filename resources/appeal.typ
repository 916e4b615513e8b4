// An appeal sheet. Its data is an `Appeal` (export/appeal.py) and a row for each picture, as JSON.
#import "report-style.typ": ink, muted, passage, typed, wash

#let data = json(bytes(sys.inputs.data))
#let per-page = 6

#set document(title: data.headline)
#set text(font: "Libertinus Serif", size: 13pt, fill: ink, ligatures: false)
#set page(paper: "a4", margin: 16mm)

#let picture(place, row) = grid(
  rows: (1fr, 11mm), row-gutter: 2mm, columns: 100%, align: center,
  layout(room => {
    let (file, alt) = (str(place) + ".jpg", "Picture " + str(place + 1))
    let own = measure(image(file))
    let width = own.width * calc.min(room.width / own.width, room.height / own.height)
    block(height: room.height, align(bottom, image(file, alt: alt, width: width)))
  }),
  {
    strong[Picture #(place + 1)#if row.name != "" [: #typed(row.name)]]
    linebreak()
    text(size: 9pt, fill: muted, (row.when, ..row.done).filter(it => it != "").join(", "))
  },
)

// Each page stands alone, since it may be pinned up by itself.
#for (number, rows) in data.pictures.enumerate().chunks(per-page).enumerate() {
  pagebreak(weak: true)
  text(size: 28pt, weight: "bold", passage(data.headline))
  if data.wording != "" { passage(data.wording) }
  // Two pictures share a row if they are upright.
  let upright = rows.all(((_, row)) => row.upright)
  let across = if rows.len() == 1 or (rows.len() == 2 and not upright) { 1 } else if rows.len() > 4 and upright { 3 } else { 2 }
  let down = calc.ceil(rows.len() / across)
  block(height: 1fr, above: 7mm, below: 5mm, grid(
    columns: (1fr,) * across, rows: (1fr,) * down, gutter: 5mm,
    ..rows.map(((place, row)) => picture(place, row)),
  ))
  if data.contact != "" or data.reference != "" {
    block(width: 100%, inset: 5mm, fill: wash, breakable: false, {
      if data.contact != "" { text(size: 16pt, weight: "bold", passage(data.contact)) }
      if data.reference != "" [Please quote #strong(typed(data.reference)), and the picture's number.]
    })
  }
  if sys.inputs.fontless != "0" { text(size: 9pt)[[U+…] is a character for which there was no font.] }
}
