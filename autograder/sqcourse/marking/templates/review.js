// The review list, and one student's files, checks and history.

import {aside, button, byId, figure, fill, link, make, notice, reporting, row, say, table} from "./dom.js";
import {showFile} from "./files.js";
import {ask} from "./outbox.js";

export async function showReview({assignment}, isCurrent) {
  const {cases} = await ask(assignment, "review");
  if (!isCurrent()) return;
  const lines = cases.map(each => [link(each.label, {assignment, view: "case", id: each.id}), each.status.replace("_", " "), each.doubts.join(" ")]);
  fill(byId("view"), make("h1", {}, "Review"), lines.length ? table(["Student", "Status", "Doubt"], lines) : aside("Nothing needs a person."));
}

export async function showCase({assignment, id}, isCurrent) {
  const settle = reporting(async (action, body) => {
    draw(await ask(assignment, action, {id, ...body}));
    say("news", "Saved.");
  });

  function check(each) {
    const score = make("input", {type: "number", step: "any", min: 0, max: each.points, value: each.manual ?? "", placeholder: each.auto, "aria-label": "Mark by hand"});
    const reason = make("input", {className: "grow", placeholder: "Reason, which the student sees", "aria-label": "Reason"});
    const override = () => settle("override", {check: each.name, seen: each.manual, score: score.value === "" ? null : Number(score.value), reason: reason.value});
    return make("details", {id: `check-${each.name}`, open: !each.passed || each.manual !== null},
      make("summary", {}, `${each.passed ? "✓" : "✗"} ${each.task}: ${each.label} ${figure(each.manual ?? each.auto)} / ${figure(each.points)}`),
      each.message && make("pre", {}, each.message), row(score, reason, button("Override", override)));
  }

  function draw(found) {
    const reason = make("input", {className: "grow", placeholder: "Why, for the history", "aria-label": "Why"});
    const dismiss = button("Dismiss the case", () => settle("dismiss", {doubts: found.doubts, reason: reason.value}));
    const changes = found.history.map(each => [new Date(each.time).toLocaleString(), each.marker, each.what]);
    fill(byId("view"), row(make("h1", {className: "grow"}, found.label), link("Back to the list", {assignment, view: "review"})),
      found.doubts.length ? notice(found.doubts.map(doubt => make("p", {}, doubt)), row(reason, dismiss)) : aside("Nothing is in doubt."),
      make("div", {className: "sides"},
        make("div", {}, found.code && [make("h2", {}, "Code"), make("pre", {}, found.code)],
          make("h2", {}, "Files"), found.files.map(file => showFile(file, file.isDocument || !found.code))),
        make("div", {}, make("h2", {}, "Checks"), found.checks.map(check))),
      changes.length > 0 && [make("h2", {}, "History"), table(["When", "Who", "What"], changes)]);
  }

  const found = await ask(assignment, "case", {id});
  if (isCurrent()) draw(found);
}
