// The first page: progress by question and by marker, and where two markers disagree.

import {aside, button, byId, figure, fill, link, make, reporting, row, table} from "./dom.js";
import {ask, newRequest} from "./outbox.js";

export async function showOverview({assignment}, isCurrent) {
  const {proofs} = await ask(assignment, "overview");
  if (!isCurrent()) return;
  const sections = proofs.map(proof => section(assignment, proof));
  fill(byId("view"), make("h1", {}, "Progress"), sections, !proofs.length && aside("This assignment has no proofs."));
  const first = proofs.findIndex(proof => proof.marked < proof.answers);
  sections[first]?.querySelector("a").focus();
}

function section(assignment, proof) {
  const place = {assignment, proof: proof.name}, bar = make("span");
  bar.style.width = `${100 * proof.marked / (proof.answers || 1)}%`;
  const start = Object.assign(link("Mark", place), {className: "button primary"});
  const total = (markers, of) => markers.reduce((sum, each) => sum + of(each), 0);
  const means = proof.markers.map(marker => {
    const others = proof.markers.filter(each => each !== marker), count = total(others, each => each.marked);
    const theirs = count ? figure(total(others, each => each.mean * each.marked) / count) : "";
    return [marker.name, marker.marked, figure(marker.mean), theirs];
  });
  const said = mark => `${mark.marker}: ${figure(mark.score)} (items ${mark.items.join(", ") || "none"})${mark.comment && ` “${mark.comment}”`}`;
  const uphold = reporting(async id => {
    await ask(assignment, "uphold", {proof: proof.name, second: true, id, request: newRequest()});
    dispatchEvent(new Event("hashchange"));
  });
  const disagreements = proof.disagreements.map(each => [link(each.label, {...place, id: each.id}), ...each.marks.map(said), button("Keep the first", () => uphold(each.id))]);
  return make("section", {id: proof.name},
    make("h2", {}, proof.title, aside(`${figure(proof.points)} points`)),
    row(start, make("span", {className: "bar"}, bar), `${proof.marked} of ${proof.answers} marked`,
      link("List and filter", {...place, view: "list"}),
      proof.flagged > 0 && link(`${proof.flagged} flagged`, {...place, view: "list", flag: "yes"}),
      proof.toMarkTwice > 0 && link(`Mark ${proof.toMarkTwice} a second time`, {...place, second: "yes"})),
    means.length > 0 && table(["Marker", "Marked", "Mean", "The others' mean"], means),
    proof.twice > 0 && aside(`Marked twice: ${proof.twice}. Disagreements: ${disagreements.length}.`),
    disagreements.length > 0 && table(["Answer", "The mark that counts", "The second marking", ""], disagreements));
}
