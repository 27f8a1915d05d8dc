// What opens over the desk: the saved comments and the list of keys.

import {aside, button, byId, make, row, showDialog, table, typeset} from "./dom.js";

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
