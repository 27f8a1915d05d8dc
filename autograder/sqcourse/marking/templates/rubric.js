// The rubric's editor. It says how many marks an edit moves before it saves.

import {changeList} from "./changes.js";
import {aside, button, byId, figure, fill, make, row, say, showDialog} from "./dom.js";

const itemsOf = rubric => rubric.items.map(({id, text, share}) => ({id, text, points: Math.round(share * rubric.points * 1e6) / 1e6}));

// My edits to `was`, made again on `theirs`. Where both changed one thing, mine is shown, and theirs is told.
function merged(was, mine, theirs) {
  const find = (items, id) => items.find(item => item.id === id), told = [], items = [];
  for (const now of theirs) {
    const old = find(was, now.id), own = find(mine, now.id), item = {...now};
    for (const field of old && own ? ["text", "points"] : []) {
      if (own[field] === old[field]) continue;
      if (now[field] !== old[field] && now[field] !== own[field]) told.push(`They had set item ${items.length + 1} to “${now[field]}”.`);
      item[field] = own[field];
    }
    if (own || !old) items.push(item);
  }
  const isEdited = item => JSON.stringify(item) !== JSON.stringify(find(was, item.id));
  items.push(...mine.filter(item => !find(theirs, item.id) && isEdited(item)).map(item => ({...item, id: 0})));
  return {items, told};
}

// `send` takes an action and its fields, and resolves to the server's reply.
export function editRubric(assignment, rubric, send, undo) {
  const lines = make("div"), problem = make("p", {className: "waits", role: "alert"}), sum = aside(), earlier = make("div");
  let seen = 0;
  const read = () => [...lines.children].map(line => ({
    id: Number(line.dataset.id), text: line.children[0].value, points: Number(line.children[1].value),
  })).filter(item => item.id || item.text.trim() || item.points);
  const add = item => {
    const text = make("textarea", {className: "grow", rows: 2, value: item.text, "aria-label": "Item"});
    const points = make("input", {type: "number", step: "any", value: item.points, "aria-label": "Points"});
    const line = row(text, points, button("Remove", () => { line.remove(); edited(); }));
    line.dataset.id = item.id;
    lines.append(line);
    return text;
  };
  const edited = lines.oninput = () => {
    seen = 0;
    problem.textContent = "";
    saving.textContent = "Save the rubric";
    sum.textContent = `Credits add up to ${figure(read().reduce((all, item) => all + Math.max(item.points, 0), 0))} of ${figure(rubric.points)}.`;
  };
  const draw = items => {
    fill(lines);
    items.forEach(add);
    edited();
  };
  const mergeIn = async () => {
    const theirs = (await send("guide")).rubric, {items, told} = merged(itemsOf(rubric), read(), itemsOf(theirs));
    rubric = theirs;
    draw(items);
    problem.textContent = `Someone else changed the rubric meanwhile. Their edits are now here with yours. ${told.join(" ")} Read it, and save again.`;
  };
  const save = async () => {
    const {moved, saved} = await send("rubric", {items: read(), base: rubric.version, seen});
    const marks = `${moved} ${moved === 1 ? "mark" : "marks"}`;
    if (saved) {
      byId("dialog").close();
      return say("news", `The rubric is saved, and ${marks} moved. Press u to undo that.`);
    }
    seen = moved;
    problem.textContent = `This will move ${marks}. Nothing is saved yet.`;
    saving.textContent = `Save, and move ${marks}`;
  };
  const attempt = () => save()
    .catch(failure => failure.status === 409 ? mergeIn() : Promise.reject(failure))
    .catch(failure => { problem.textContent = failure.message; });
  const saving = button("", attempt, "", {className: "primary"});
  draw(itemsOf(rubric));
  showDialog("Rubric", aside("Students see these items, and every answer that has one follows it. Negative points make a deduction."), lines, problem,
    row(button("Add an item", () => add({id: 0, text: "", points: 0}).focus()), saving, sum), earlier);
  const back = change => { byId("dialog").close(); undo(change); };
  send("recent").then(({changes}) => fill(earlier, changes.length > 0 && [make("h2", {}, "Earlier edits"), changeList(assignment, changes, back)]), () => {});
}
