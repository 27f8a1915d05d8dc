// Every answer to one question, filtered by item, marker, score or flag.

import {address, aside, byId, figure, fill, link, make, row, table} from "./dom.js";
import {ask} from "./outbox.js";

export function filtered(rows, {item, marker, least, most, flag}) {
  const hasItem = each => each.ticks.includes(Math.abs(item)) === item > 0;
  return rows.filter(each => (!item || (each.score !== null && hasItem(each)))
    && (!marker || each.marker === marker)
    && (!least || (each.score !== null && each.score >= least))
    && (!most || (each.score !== null && each.score <= most))
    && (!flag || each.flag !== null));
}

export async function showList(place, isCurrent) {
  const [{rows}, {title, rubric}] = await Promise.all(["rows", "guide"].map(each => ask(place.assignment, each, {proof: place.proof})));
  if (!isCurrent()) return;
  const found = make("div");
  const control = (name, label, tag, properties, ...options) => {
    const field = make(tag, {id: `filter-${name}`, ...properties}, options.map(([value, text]) => make("option", {value}, text)));
    field.value = place[name] ?? "";
    field.oninput = () => {
      place[name] = field.value;
      history.replaceState(null, "", address(place));
      draw();
    };
    return make("label", {}, `${label} `, field);
  };
  const items = rubric.items.flatMap((item, n) => [[item.id, `has item ${n + 1}`], [-item.id, `lacks item ${n + 1}`]]);
  const markers = [...new Set(rows.map(each => each.marker))].filter(Boolean).sort().map(name => [name, name]);
  const numbers = each => rubric.items.flatMap((item, n) => each.ticks.includes(item.id) ? n + 1 : []).join(" ")
    + (each.adjustment ? ` (adjusted by ${figure(each.adjustment * rubric.points)})` : "");
  const score = each => each.score === null ? each.blank ? "blank" : "not marked" : figure(each.score) + (each.outdated ? ", changed since" : "");

  function draw() {
    const shown = filtered(rows, place);
    fill(found, aside(`${shown.length} of ${rows.length} answers. Open one, and Next goes through this list.`),
      table(["Answer", "Score", "Items", "Marker", "Flag"], shown.map(each => [
        link(each.label, {...place, view: "listed", id: each.id}), score(each), numbers(each), each.marker,
        each.flag !== null && `⚑ ${each.flag}`,
      ])));
  }

  fill(byId("view"), row(make("h1", {className: "grow"}, title), link("Mark", {assignment: place.assignment, proof: place.proof})),
    row(control("item", "Item", "select", {}, ["", "any"], ...items),
      control("marker", "Marker", "select", {}, ["", "any"], ...markers),
      control("least", "Score from", "input", {type: "number", step: "any"}),
      control("most", "to", "input", {type: "number", step: "any"}),
      control("flag", "Flag", "select", {}, ["", "any"], ["yes", "flagged"])),
    found);
  draw();
}
