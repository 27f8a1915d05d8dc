// Shows the page that the address names.

import {showChanges} from "./changes.js";
import {address, aside, byId, fill, say} from "./dom.js";
import {showList} from "./list.js";
import {leaveMarking, showMarking} from "./marking.js";
import {drained, resume} from "./outbox.js";
import {showOverview} from "./overview.js";
import {showCase, showReview} from "./review.js";

const VIEWS = {list: showList, review: showReview, case: showCase, changes: showChanges}, RETRY_AFTER = 1500;
let visit = 0;

async function route() {
  const place = Object.fromEntries(new URLSearchParams(location.hash.slice(1))), mine = ++visit;
  const assignment = place.assignment ??= byId("assignment").value;
  leaveMarking();
  byId("dialog").close();
  document.activeElement.blur();
  fill(byId("view"), aside(assignment ? "Loading…" : "Nothing has been handed in yet."));
  if (!assignment) return;
  byId("assignment").value = assignment;
  byId("to-progress").href = address({assignment});
  byId("to-review").href = address({assignment, view: "review"});
  byId("to-changes").href = address({assignment, view: "changes"});
  await drained().catch(() => {});
  const show = VIEWS[place.view] ?? (place.proof ? showMarking : showOverview);
  try {
    await show(place, () => mine === visit);
    say("problem", "");
  } catch (problem) {
    if (mine !== visit) return;
    const isLasting = problem.isFinal || problem.status === 403;
    fill(byId("view"));
    say("problem", isLasting ? problem.message : `${problem.message} Trying again…`);
    if (!isLasting) setTimeout(() => mine === visit && route(), RETRY_AFTER);
  }
}

byId("assignment").onchange = ({target}) => { location.hash = address({assignment: target.value}); };
addEventListener("hashchange", route);
resume();
route();
