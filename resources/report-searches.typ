// The searches that were made. `rows` are `SearchRow`s (export/dossier.py).
#import "report-style.typ": *

#let sources(row) = {
  let labels = row.sources.split(" ")
  if labels.len() > 6 [#labels.len() sources] else { labels.join(", ") }
}

#let result(row) = {
  if row.searched == 0 and row.hits == 0 { alarm[Nothing could be searched] } else [
    #count(row.hits, "hit") in #length(row.searched)#if row.counts != "" [ (#row.counts)]
  ]
  if row.not_searched != "" [\ #alarm[Not searched:] #row.not_searched]
}

#let searches(rows) = if rows != () [
  = Searches

  #block(sticky: true)[
    A hit is the software's suggestion, and no hit is no proof that nothing happened. Hits that a person kept are among the bookmarks.
    #rows.map(row => row.caveat).dedup().join(" ")
  ]
  #listing(
    by("label", rows).values(), "searches.csv", ("Search", "For", "Where", "Result"),
    cameras => {
      let row = cameras.first()
      (
        [#row.label \ #quiet[#row.made.slice(0, 16) \ #typed(row.author, run: 18)]],
        row.question,
        cameras.map(it => [#typed(it.camera, run: 18) #quiet(sources(it))]).join(linebreak()),
        result(row),
      )
    },
    columns: (auto, 1.6fr, 1fr, 1.4fr),
  )
]
