// The report. Everything in it comes from one JSON input, as strings and numbers.
#let data = json(bytes(sys.inputs.content))
#let (ink, soft, rule, child, flag) = ("#1b2430", "#566171", "#dde2e9", "#1c7ed6", "#e8590c").map(rgb)
#set document(title: "Calvaria report")
#set page(paper: "a4", margin: 13mm)
#set text(font: ("Inter", "Helvetica", "Arial", "Liberation Sans", "DejaVu Sans", "Libertinus Serif"), size: 8.5pt, fill: ink)
#set par(spacing: 0.7em, leading: 0.45em)
#let small(body) = text(size: 6.5pt, fill: soft, body)

#let plot(chart) = layout(size => {
  let top = if chart.corrected.len() > 0 { 17pt } else { 2pt }
  let (left, width, height) = (26pt, size.width - 48pt, size.height - top - 19pt)
  let at(point) = (left + point.at(0) * width, top + point.at(1) * height)
  let path(points, ..style) = place(curve(..style, curve.move(at(points.first())), ..points.map(p => curve.line(at(p)))))
  let note(x, y, anchor, body) = place(dx: x - 80pt, dy: y - 5pt, box(width: 160pt, height: 10pt, align(anchor + horizon, small(body))))
  for (x, name) in chart.x_ticks {
    path(((x, 0), (x, 1)), stroke: 0.4pt + rule)
    note(left + x * width, top + height + 5pt, center, name)
  }
  for (y, name) in chart.y_ticks {
    path(((0, y), (1, y)), stroke: 0.4pt + rule)
    note(left - 82pt, top + y * height, right, name)
  }
  for (x, name) in chart.corrected { note(left + x * width, top - 4pt, center, name) }
  if chart.corrected.len() > 0 { note(left + width / 2, 4pt, center, "Corrected age") }
  note(left + width / 2, top + height + 14pt, center, chart.x_title)
  note(4pt, top + height / 2, center, rotate(-90deg, chart.y_title))
  for area in chart.band { path(area, fill: soft.transparentize(90%), stroke: none) }
  let own = if chart.beneath.len() > 0 { rgb("#009e73") } else { soft }
  for (lines, paint) in ((chart.beneath, soft.lighten(40%)), (chart.lines, own)) {
    for (index, pieces) in lines.enumerate() {
      let dash = if calc.even(index) and index != 4 { "dotted" } else { none }
      for piece in pieces { path(piece, stroke: (paint: paint, thickness: if index == 4 { 0.8pt } else { 0.35pt }, dash: dash)) }
    }
  }
  for piece in chart.family { path(piece, stroke: 0.8pt + rgb("#cc79a7")) }
  for (y, name) in chart.labels {
    note(left + width + 81pt, top + y * height, start, text(size: calc.min(6pt, height * 0.048), name))
  }
  for (row, (x, name)) in chart.switches.enumerate() {
    path(((x, 0), (x, 1)), stroke: (paint: soft, thickness: 0.4pt, dash: "dashed"))
    note(left + x * width + 82pt, top + height - 5pt - 7pt * calc.rem(row, 3), start, name + " →")
  }
  for area in chart.fan { path(area, fill: child.transparentize(80%), stroke: none) }
  for piece in chart.forecast { path(piece, stroke: (paint: child, thickness: 0.9pt, dash: "dashed")) }
  if chart.points.len() > 1 { path(chart.points, stroke: 0.7pt + child) }
  for (point, flagged) in chart.points.zip(chart.flagged) {
    let (x, y) = at(point)
    let mark = if flagged { rotate(45deg, square(size: 4.4pt, fill: flag)) } else { circle(radius: 2.2pt, fill: child) }
    place(dx: x - 2.2pt, dy: y - 2.2pt, mark)
  }
})

#let panel(chart, height) = stack(spacing: 3pt, strong(chart.title), block(width: 100%, height: height, plot(chart)), small(chart.caption))

#let sketch(item) = stack(spacing: 3pt, text(size: 7pt, strong(item.title)), {
  let (left, side) = (20pt, 96pt)
  let at((x, y)) = (left + x * side, y * side)
  let path(points, stroke) = place(curve(stroke: stroke, curve.move(at(points.first())), ..points.map(p => curve.line(at(p)))))
  let note(x, y, body) = place(dx: x - 50pt, dy: y - 5pt, box(width: 100pt, height: 10pt, align(center + horizon, small(body))))
  box(width: left + side, height: side + 18pt, {
    for (x, name) in item.x_ticks { path(((x, 0), (x, 1)), 0.4pt + rule); note(left + x * side, side + 5pt, name) }
    for (y, name) in item.y_ticks { path(((0, y), (1, y)), 0.4pt + rule); note(left - 9pt, y * side, name) }
    note(left + side / 2, side + 13pt, item.x_title)
    for (x, name) in item.marks { path(((x, 0), (x, 1)), (paint: soft, thickness: 0.5pt, dash: "dashed")); note(left + x * side + 14pt, 4pt, name) }
    for (_, colour, points) in item.lines {
      path(points, 0.8pt + rgb(colour))
      if not item.to_scale { for (x, y) in points.map(at) { place(dx: x - 1.5pt, dy: y - 1.5pt, circle(radius: 1.5pt, fill: rgb(colour))) } }
    }
  })
}, if item.lines.len() > 1 { small(item.lines.map(((name, colour, _)) => box[#box(width: 6pt, height: 3pt, fill: rgb(colour)) #name]).join(" ")) })

#let picture(item) = stack(
  spacing: 3pt,
  grid(columns: (1fr,) * item.views.len(), column-gutter: 4pt, row-gutter: 2pt, align: center,
    ..item.views.map(view => image(bytes(view.png), height: 34mm, fit: "contain")),
    ..item.views.map(view => small(view.marks))),
  if item.scale != none {
    let stops = item.scale.colours.map(((share, colour)) => (rgb(colour), share * 100%))
    align(center, small[#item.scale.low #box(width: 30mm, height: 4pt, fill: gradient.linear(..stops)) #item.scale.high #item.scale.title])
  },
  small(item.caption),
)

#let masthead = {
  grid(columns: (1fr, auto), align: bottom, text(size: 15pt, strong(data.title)), small("Calvaria, " + data.date))
  par(text(fill: soft, data.facts.join("  ·  ")))
  line(length: 100%, stroke: 0.6pt + rule)
}

#let grid-of((head, rows)) = {
  set text(size: 7pt)
  table(columns: head.map(_ => auto).enumerate().map(((i, w)) => if i == 0 { 1fr } else { w }), inset: (x: 5pt, y: 2.2pt),
    stroke: (x, y) => (bottom: 0.4pt + rule), table.header(..head.map(strong)), ..rows.flatten())
}

#let body(part) = {
  masthead
  if part.subject != "" { par(small(part.subject)) }
  for (index, sentence) in part.sentences.enumerate() {
    par(if index == 0 { text(size: 10.5pt, strong(sentence)) } else { sentence })
  }
  v(3pt)
  let pictures = part.pictures.map(picture)
  if part.charts.len() > 0 {
    let main = panel(part.charts.first(), 74mm)
    if pictures.len() == 0 { main } else {
      grid(columns: (1.35fr, 1fr), column-gutter: 8pt, align: (top, horizon), main, stack(spacing: 6pt, ..pictures))
    }
    let others = part.charts.slice(1)
    let across = if others.len() in (2, 4) { 2 } else { 3 }
    grid(columns: (1fr,) * across, gutter: 7pt, ..others.map(chart => panel(chart, 37mm)))
  } else {
    grid(columns: (1fr,) * calc.clamp(pictures.len(), 1, 2), gutter: 8pt, ..pictures)
  }
  grid(columns: (1fr,) * 4, gutter: 6pt, ..part.sketches.map(sketch))
  for one in part.tables { grid-of(one) }
  for remark in part.remarks + part.sources + (data.disclaimer,) { par(spacing: 0.45em, small(remark)) }
}

// A long part is scaled down, so that it stays on one page.
#let fitted(content) = layout(size => {
  let fits(factor) = measure(block(width: size.width / factor, content)).height * factor <= size.height
  let factor = (1, 0.92, 0.84, 0.76, 0.68, 0.6).find(fits)
  if factor == none { factor = size.height / measure(block(width: size.width, content)).height }
  place(scale(factor * 100%, origin: top + left, reflow: true, box(width: size.width / factor, content)))
})

#data.parts.map(part => fitted(body(part))).join(pagebreak())

#if data.for_parents.len() > 0 {
  pagebreak()
  masthead
  set text(size: 12pt)
  set par(spacing: 1.2em, leading: 0.65em)
  par(text(size: 14pt, strong("For parents")))
  for sentence in data.for_parents { par(sentence) }
  let outlines = data.parts.first().sketches.filter(one => one.to_scale)
  if outlines.len() > 0 { align(center, scale(220%, reflow: true, box(width: 130pt, align(left, sketch(outlines.first()))))) }
}
