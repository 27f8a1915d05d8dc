// Shows the page that the address names.

import {address, aside, byId, fill, reporting} from "./dom.js";
import {showList} from "./list.js";
import {leaveMarking, showMarking} from "./marking.js";
import {drained, resume} from "./outbox.js";
import {showOverview} from "./overview.js";
import {showCase, showReview} from "./review.js";

const VIEWS = {list: showList, review: showReview, case: showCase};
let visit = 0;

const route = reporting(async () => {
  const place = Object.fromEntries(new URLSearchParams(location.hash.slice(1))), mine = ++visit;
  const assignment = place.assignment ??= byId("assignment").value;
  leaveMarking();
  fill(byId("view"), aside(assignment ? "Loading…" : "Nothing has been handed in yet."));
  if (!assignment) return;
  byId("assignment").value = assignment;
  byId("to-progress").href = address({assignment});
  byId("to-review").href = address({assignment, view: "review"});
  await drained().catch(() => {});
  const show = VIEWS[place.view] ?? (place.proof ? showMarking : showOverview);
  await show(place, () => mine === visit);
});

byId("assignment").onchange = ({target}) => { location.hash = address({assignment: target.value}); };
addEventListener("hashchange", route);
resume();
route();
