// Where the footage came from, and the reviewer's statement, which ends the report.
#import "report-style.typ": *

#let _fields = ("exhibit_number", "seized_from", "seized_by", "seized_at")

// Such as "S1 to S4, S7".
#let _labels(sources) = {
  let runs = ()
  for number in sources.map(it => int(it.source.slice(1))) {
    if runs != () and runs.last().last() == number - 1 { runs.last().push(number) } else { runs.push((number,)) }
  }
  runs.map(run => if run.len() > 2 [S#run.first() to S#run.last()] else { run.map(n => [S#n]).join(", ") }).join(", ")
}

#let continuity(data) = {
  let stated = data.sources.filter(it => _fields.any(field => it.at(field) != ""))
  listing(
    by("seizure", stated.map(it => (..it, seizure: json.encode(_fields.map(field => it.at(field)))))).values(),
    "sources.csv", ("Sources", "Exhibit", "Seized from", "By", "When"),
    rows => (_labels(rows), .._fields.map(field => typed(rows.first().at(field), run: 18))),
    columns: (1fr, 1fr, 2fr, 1.4fr, 1.4fr),
    empty: [Nothing is recorded of how this footage was obtained.],
  )
  let unstated = data.sources.filter(it => _fields.all(field => it.at(field) == ""))
  if stated != () [This is as the reviewer entered it. #if unstated != () [Nothing is recorded for #_labels(unstated).]]
}

#let statement(case) = {
  if case.statement != "" { passage(case.statement) } else [
    I made this report from the sources that it lists. To the best of my knowledge and belief, it is true.
  ]
  let blank(words) = box(width: 100%, height: 11mm, stroke: (bottom: 0.5pt + ink), inset: (bottom: 4pt), align(bottom, words))
  block(breakable: false, grid(
    columns: (1fr, 1fr), column-gutter: 10mm, row-gutter: 4pt,
    blank(if case.reviewer_named { typed(case.reviewer, run: 26) }), blank(none), quiet[Name], quiet[Role or rank],
    blank(none), blank(none), quiet[Signature], quiet[Date],
  ))
}
