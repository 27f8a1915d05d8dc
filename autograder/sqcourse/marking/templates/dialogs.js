// What opens over the desk: the rubric's editor, the saved comments and the list of keys.

import {aside, button, byId, figure, make, row, say, showDialog, table, typeset} from "./dom.js";

// `send` takes an action and its fields, and resolves to the server's reply.
export function editRubric(rubric, send) {
  const lines = make("div"), problem = make("p", {className: "waits", role: "alert"}), sum = aside();
  const read = () => [...lines.children].map(line => ({
    id: Number(line.dataset.id), text: line.children[0].value, points: Number(line.children[1].value),
  })).filter(item => item.id || item.text.trim() || item.points);
  const add = item => {
    const text = make("textarea", {className: "grow", rows: 2, value: item.text, "aria-label": "Item"});
    const value = Math.round(item.share * rubric.points * 1e6) / 1e6;
    const points = make("input", {type: "number", step: "any", value, "aria-label": "Points"});
    const line = row(text, points, button("Remove", () => { line.remove(); total(); }));
    line.dataset.id = item.id;
    lines.append(line);
    return text;
  };
  const total = lines.oninput = () => {
    sum.textContent = `Credits add up to ${figure(read().reduce((all, item) => all + Math.max(item.points, 0), 0))} of ${figure(rubric.points)}.`;
  };
  const save = async () => {
    try {
      const {moved} = await send("rubric", {items: read(), base: rubric.version});
      byId("dialog").close();
      say("news", `The rubric is saved. Marks that moved: ${moved}.`);
    } catch (failure) {
      problem.textContent = failure.message;
    }
  };
  rubric.items.forEach(add);
  total();
  showDialog("Rubric", aside("Every answer that has an item follows it. Negative points make a deduction."), lines, problem,
    row(button("Add an item", () => add({id: 0, text: "", share: 0}).focus()), button("Save the rubric", save, "", {className: "primary"}), sum));
}

export function chooseComment(remarks, current, use, send) {
  const closing = action => () => { byId("dialog").close(); action(); };
  const lines = remarks.map((remark, n) => row(
    make("button", {className: "tick grow", onclick: closing(() => use(remark.text)), "data-key": n + 1}, n < 9 && make("kbd", {}, n + 1), typeset(remark.html)),
    button("Forget", closing(() => send("remark", {comment: remark.text, remove: true})))));
  const keep = button("Save this answer's comment", closing(() => send("remark", {comment: current})), "s", {disabled: !current.trim(), "data-key": "s"});
  showDialog("Saved comments", lines, !lines.length && aside("None yet. All the markers of this question share them."), row(keep));
}

export function showKeys(keys) {
  showDialog("Keys", table(["Key", "What it does"], [["1 to 9", "Tick or untick an item"], ...Object.entries(keys).map(([key, [label]]) => [key, label])]));
}
