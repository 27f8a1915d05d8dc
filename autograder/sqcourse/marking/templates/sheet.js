// Draws one answer and its mark. `marking.js` decides what each control does.

import {aside, button, byId, figure, fill, link, make, notice, row, typeset} from "./dom.js";
import {showFile} from "./files.js";

export function scoreOf(state, rubric) {
  const ticked = rubric.items.filter(item => state.ticks.includes(item.id));
  const share = ticked.reduce((sum, item) => sum + item.share, state.adjustment);
  return (state.marker === "formgrader" ? share : Math.min(Math.max(share, 0), 1)) * rubric.points;
}

// The least and the most adjustment, as shares, that keep these ticks within the proof's points.
export function room(ticks, rubric) {
  const share = rubric.items.filter(item => ticks.includes(item.id)).reduce((sum, item) => sum + item.share, 0);
  return [Math.min(-share, 0), Math.max(1 - share, 0)];
}

export function drawFrame(container, title, isSecond, keys, press) {
  const key = (name, properties) => button(keys[name][0], () => press(name), name, properties);
  const adjustment = make("input", {id: "adjustment", type: "number", step: "any"});
  const note = make("input", {id: "note", className: "grow", placeholder: "Note for the instructor. Enter when done.", "aria-label": "Note for the instructor"});
  const reader = isSecond ? "Note for the first marker. The student never sees it." : "Comment for the student, with $maths$.";
  fill(container,
    row(make("h1", {}, title, isSecond && " (second marking)"), make("span", {id: "left", className: "aside grow"}), ["q", "m", "d", "l", "?"].map(each => key(each))),
    make("div", {className: "sides"},
      make("div", {}, make("div", {id: "beside"}), make("div", {id: "work"})),
      make("div", {id: "panel"},
        make("div", {id: "controls", hidden: true},
          row(make("span", {id: "score"}), make("span", {id: "by", className: "aside grow"}), key("p"), key("n", {className: "primary"})),
          make("div", {id: "items"}),
          row(key("f"), key("0"), key("u"), key("e")),
          row(make("label", {}, "Adjust by ", adjustment), key("-"), key("+"), button("", () => press("a"), "", {id: "twins"})),
          make("textarea", {id: "comment", rows: 3, placeholder: `${reader} Press c, and Esc when done.`, "aria-label": "Comment"}),
          make("div", {id: "preview", className: "preview"}),
          row(key("s"), key("g", {id: "flag"})),
          Object.assign(row(note, button("Remove the flag", null, "", {id: "unflag"})), {id: "flagged"})),
        make("div", {id: "recent"}))));
}

function told(mark, rubric) {
  const items = rubric.items.flatMap((item, n) => mark.ticks.includes(item.id) ? n + 1 : []);
  return `${figure(mark.score)} from ${mark.marker} (items ${items.join(", ") || "none"})${mark.comment && `, with the comment “${mark.comment}”`}`;
}

export function drawAnswer(answer, rubric, {assignment, proof, second}, isWithin, press) {
  const reuse = () => {
    byId("comment").value = [answer.offer.comment, byId("comment").value].filter(Boolean).join("\n");
    byId("comment").oninput();
  };
  const changes = answer.changes?.map(([tag, text]) => make(tag, {}, text));
  fill(byId("work"),
    !isWithin && row(make("b", {id: "label"}, answer.label), !second && link("All their work, and its history", {assignment, view: "case", id: answer.id, proof})),
    answer.holder && notice(make("p", {}, `${answer.holder} has this answer open.`)),
    answer.doubt && notice(make("p", {}, `This proof ${answer.doubt}.`)),
    (answer.state.outdated || answer.offer) && notice(make("p", {}, answer.offer
      ? `This answer has no mark yet. Another version of it had ${told(answer.offer, rubric)}.`
      : "This changed after it was marked. The old mark counts until you change it or keep it."),
      changes && make("pre", {id: "changes"}, changes), row(button("Keep the mark", () => press("k"), "k"), answer.offer?.comment && button("Use only its comment", reuse))),
    answer.second && notice(make("p", {}, `The second marking gave ${told(answer.second, rubric)}.`)),
    Object.assign(answer.html ? typeset(answer.html, "written") : aside("Nothing is written under this question."), {id: "answer"}),
    answer.files.map(file => showFile(file)));
  byId("adjustment").value = "";
  if (!isWithin) scrollTo(0, 0);
}

export function drawMark(state, rubric, tick) {
  byId("score").textContent = `${state.marked ? figure(scoreOf(state, rubric)) : "–"} / ${figure(rubric.points)}`;
  byId("by").textContent = state.marked ? state.marker && `by ${state.marker}` : "not marked";
  fill(byId("items"), rubric.items.map((item, n) => make("button",
    {className: `tick ${item.share < 0 ? "deduction" : ""}`, "aria-pressed": state.ticks.includes(item.id), onclick: () => tick(n)},
    n < 9 && make("kbd", {}, n + 1), typeset(item.html), make("span", {className: "figure"}, figure(item.share * rubric.points)))),
  !rubric.items.length && aside("This proof has no rubric items yet. Add some, or use the adjustment."));
  if (document.activeElement !== byId("adjustment")) byId("adjustment").value = Math.round(state.adjustment * rubric.points * 1e4) / 1e4 || "";
  fill(byId("preview"), /[$*`\\]/.test(state.comment) && typeset(state.commentHtml));
  byId("flag").setAttribute("aria-pressed", state.flag !== null);
  byId("flagged").hidden = state.flag === null && document.activeElement !== byId("note");
  Object.assign(fill(byId("twins"), make("kbd", {}, "a"), ` Give this mark to ${state.twins} identical`), {hidden: !state.twins});
}
