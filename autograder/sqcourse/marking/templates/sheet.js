// Draws one answer and its mark. `marking.js` decides what each control does.

import {aside, button, byId, figure, fill, link, make, notice, row, typeset} from "./dom.js";
import {showFile} from "./files.js";

export function scoreOf(state, rubric) {
  const ticked = rubric.items.filter(item => state.ticks.includes(item.id));
  const share = ticked.reduce((sum, item) => sum + item.share, state.adjustment);
  return (state.marker === "formgrader" ? share : Math.min(Math.max(share, 0), 1)) * rubric.points;
}

export function drawFrame(title, isSecond, keys, press) {
  const key = (name, properties) => button(keys[name][0], () => press(name), name, properties);
  const adjustment = make("input", {id: "adjustment", type: "number", step: 0.25});
  fill(byId("view"),
    row(make("h1", {}, title, isSecond && " (second marking)"), make("span", {id: "left", className: "aside grow"}), ["q", "m", "d", "l", "?"].map(each => key(each))),
    make("div", {className: "sides"},
      make("div", {}, make("div", {id: "beside"}), make("div", {id: "work"})),
      make("div", {id: "panel"},
        row(make("span", {id: "score"}), make("span", {id: "by", className: "aside grow"}), key("p"), key("n", {className: "primary"})),
        make("div", {id: "items"}),
        row(key("f"), key("0"), key("u"), key("e")),
        row(make("label", {}, "Adjust by ", adjustment), key("-"), key("+")),
        make("div", {hidden: isSecond},
          make("textarea", {id: "comment", rows: 3, placeholder: "Comment for the student, with $maths$. Press c, and Esc when done.", "aria-label": "Comment"}),
          make("div", {id: "preview", className: "preview"}),
          row(key("s"), key("g", {id: "flag"}), make("input", {id: "note", className: "grow", placeholder: "Note for the instructor", "aria-label": "Note for the instructor"}))))));
}

export function drawAnswer(answer, {assignment, second}, press) {
  const changes = answer.changes?.map(([tag, text]) => make(tag, {}, text));
  fill(byId("work"),
    row(make("b", {id: "label"}, answer.label), !second && link("Files and history", {assignment, view: "case", id: answer.id}),
      answer.twins > 0 && button(`Give this mark to ${answer.twins} identical`, () => press("a"), "a", {id: "twins"})),
    answer.holder && notice(make("p", {}, `${answer.holder} has this answer open.`)),
    answer.doubt && notice(make("p", {}, `This proof ${answer.doubt}.`)),
    (answer.state.outdated || answer.offer) && notice(make("p", {}, answer.offer
      ? `This answer has no mark yet. Another version of it had ${figure(answer.offer.score)} from ${answer.offer.marker}.`
      : "This changed after it was marked. The old mark counts until you change it or keep it."),
      changes && make("pre", {id: "changes"}, changes), row(button("Keep the mark", () => press("k"), "k"))),
    Object.assign(answer.html ? typeset(answer.html, "written") : aside("Nothing is written under this question."), {id: "answer"}),
    answer.files.map(file => showFile(file)));
  byId("comment").value = answer.state.comment;
  byId("note").value = answer.state.flag ?? "";
  scrollTo(0, 0);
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
  byId("note").hidden = state.flag === null;
}
