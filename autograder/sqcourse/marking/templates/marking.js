// Marks one question, answer after answer. Each key saves at once, and the next answer is ready.

import {changeList, described} from "./changes.js";
import {chooseComment, showKeys} from "./dialogs.js";
import {address, byId, figure, fill, link, make, notice, reporting, say, typeset} from "./dom.js";
import {showFile} from "./files.js";
import {listen} from "./keyboard.js";
import {filtered} from "./list.js";
import {ask, drained, onReply, requestOfRun, save, unsent, unsentIds} from "./outbox.js";
import {Queue} from "./queue.js";
import {editRubric} from "./rubric.js";
import {drawAnswer, drawFrame, drawMark, room, scoreOf} from "./sheet.js";

const STEP = 0.25, STAY_EVERY = 10000, BOXES = ["comment", "note", "adjustment"];
let active = null;

// `within` is a student's own page, where Next and Previous go through their proofs.
export async function showMarking(place, isCurrent, within = null) {
  const about = {assignment: place.assignment, proof: place.proof, second: Boolean(place.second)};
  const guide = await ask(about.assignment, "guide", about);
  const listed = place.view === "listed" ? filtered((await ask(about.assignment, "rows", about)).rows, place) : null;
  if (!isCurrent()) return;
  active = new Marking(place, about, guide, listed?.map(each => each.id), within);
  await active.start();
}

export function leaveMarking() {
  active?.leave();
  active = null;
}

class Marking {
  answer = null;    // on the screen
  isBusy = false;   // waiting for the desk, perhaps for another answer
  beside = "";
  mayUndo = "";     // what u may undo beyond the answer on the screen: what was just done, or shown

  // Each key's label and action, and whether it needs an answer to be on the screen.
  keys = {
    "f": ["Full marks", () => this.full(), true],
    "0": ["Zero", () => this.change({ticks: [], adjustment: 0}), true],
    "n": ["Next", () => this.move(1)],
    "p": ["Previous", () => this.move(-1)],
    "+": [`${STEP} more`, () => this.adjust(STEP), true],
    "-": [`${STEP} less`, () => this.adjust(-STEP), true],
    "c": ["Comment", () => byId("comment").focus(), true],
    "s": ["Saved comments", () => this.savedComments(), true],
    "g": ["Flag", () => this.flag(), true],
    "u": ["Undo", () => this.waitFor(() => this.undoLast())],
    "a": ["Give this mark to every identical answer", () => this.waitFor(() => this.copy()), true],
    "k": ["Keep the mark of a changed answer", () => this.keep(), true],
    "e": ["Edit rubric", () => this.editRubric()],
    "q": ["Question", () => this.toggle("question")],
    "m": ["Model proof", () => this.toggle("model")],
    "d": ["Code", () => this.toggle("code")],
    "l": ["List", () => { location.hash = address({...this.place, view: "list", id: "", second: ""}); }],
    "?": ["Keys", () => showKeys(this.keys)],
  };

  constructor(place, about, guide, listed, within) {
    Object.assign(this, {place, about, guide, within, rubric: guide.rubric});
    this.queue = new Queue((action, body) => this.send(action, body), listed, () => [...unsentIds(about), this.answer?.id]);
  }

  async start() {
    drawFrame(this.within?.sheet ?? byId("view"), this.guide.title, this.about.second, this.keys, key => this.press(key));
    byId("unflag").onclick = () => this.isBusy || this.annotate({flag: null});
    for (const id of BOXES) {
      byId(id).onblur = () => this.saveTyping();
      byId(id).oninput = () => {
        clearTimeout(this.typing);
        this.isAdjusting ||= id === "adjustment" && !this.isBusy;
        this.typing = setTimeout(() => this.saveTyping(), 1500);
        Object.assign(byId("saved"), {textContent: "Typing…", className: "waiting"});
      };
    }
    this.update(this.guide);
    listen(key => this.press(key));
    this.timer = setInterval(() => this.send("stay", {kept: this.queue.kept()}).catch(() => {}), STAY_EVERY);
    await this.waitFor(async () => this.show(await (this.place.id ? this.queue.open(this.place.id) : this.queue.next(null))));
  }

  leave() {
    this.saveTyping();
    listen(null);
    clearInterval(this.timer);
    ask(this.about.assignment, "stay", {...this.about, kept: unsentIds(this.about)}).catch(() => {});
  }

  // No key waits for its turn, since it would then act on an answer that the marker had not seen.
  press(key) {
    const [, action, needsAnswer] = /^[1-9]$/.test(key) ? ["", () => this.tick(key - 1), true] : this.keys[key] ?? [];
    if (!action) return false;
    if (this.isBusy && !"cg".includes(key)) say("news", `The desk was still answering, so ${key} did nothing.`);
    else if (this.answer || !needsAnswer) {
      this.saveTyping();
      reporting(action)();
    }
    return true;
  }

  // What is typed in a box meanwhile is added to the answer that is then on the screen.
  async waitFor(work) {
    this.saveTyping();
    this.isBusy = true;
    this.typedBefore = [byId("comment").value, byId("note").value];
    byId("panel").ariaBusy = true;
    try {
      await work();
    } finally {
      this.isBusy = false;
      if (this === active) {
        byId("panel").ariaBusy = false;
        if (this.answer && document.activeElement === byId("note")) this.flag();
        if (!document.activeElement.matches("input, textarea")) this.saveTyping();
      }
    }
  }

  async send(action, body) {
    const reply = await ask(this.about.assignment, action, {...this.about, ...body});
    if (this === active) this.update(reply);
    return reply;
  }

  update({rubric, waiting, recent}) {
    if (rubric && JSON.stringify(rubric) !== JSON.stringify(this.rubric)) {
      if (rubric.version !== this.rubric.version) say("news", "The rubric has changed.");
      this.rubric = rubric;
      this.draw();
    }
    if (typeof waiting === "number" && !this.within) byId("left").textContent = `${waiting} left to mark`;
    if (!recent) return;
    fill(byId("recent"), recent.length > 0 && [make("h3", {}, "Your last changes"), changeList(this.about.assignment, recent, this.undoing, true)]);
    this.within?.changed();
  }

  move(step) {
    if (this.within) {
      const place = this.within.places[this.within.at + step];
      return place ? location.hash = address(place) : say("news", ["This student has no further proof that way. ", link("Back to the review list", {assignment: this.about.assignment, view: "review"})]);
    }
    if (step > 0 && this.queue.isReady) return this.show(this.queue.take(this.answer));
    return this.waitFor(async () => this.show(await (step > 0 ? this.queue.next(this.answer) : this.queue.previous(this.answer))));
  }

  // `answer` is null at the end of the queue, and undefined if there is nowhere to go.
  show(answer) {
    if (this !== active || answer === undefined) return;
    const typed = ["comment", "note"].map((id, n) => this.isBusy ? byId(id).value.slice(this.typedBefore[n].length) : "");
    this.answer = answer;
    this.mayUndo = "";
    byId("controls").hidden = !answer;
    history.replaceState(null, "", address({...this.place, id: answer?.id ?? ""}));  // for a reload
    if (!document.activeElement.matches("#comment, #note")) document.activeElement.blur();
    if (answer) {
      drawAnswer(answer, this.rubric, this.about, Boolean(this.within), key => this.press(key));
      byId("comment").value = [answer.state.comment, typed[0]].filter(Boolean).join("\n");
      byId("note").value = [answer.state.flag, typed[1]].filter(Boolean).join(" ");
      this.queue.prepare();
    } else {
      const count = this.queue.startAgain(), skipped = count ? ` You passed over ${count}; press n to see those again.` : "";
      fill(byId("work"), notice(make("p", {id: "done"}, `No other answer is free to mark.${skipped} `, link("Back to the questions", {assignment: this.about.assignment}))));
    }
    this.draw();
    if (this.beside === "code") reporting(() => this.drawBeside())();
  }

  draw() {
    if (this.answer) drawMark(this.answer.state, this.rubric, n => this.isBusy || this.tick(n));
  }

  flag() {
    byId("flagged").hidden = false;
    byId("note").focus();
    if (!this.isBusy && this.answer.state.flag === null) this.annotate({flag: byId("note").value});
  }

  tick(n) {
    const item = this.rubric.items[n], {ticks, marker, adjustment} = this.answer.state;
    if (!item) return;
    // A mark from elsewhere is all adjustment, which the first tick replaces.
    const own = !ticks.length && marker && marker !== byId("marker").textContent ? 0 : adjustment;
    this.change({ticks: ticks.includes(item.id) ? ticks.filter(id => id !== item.id) : [...ticks, item.id], adjustment: own});
  }

  keep() {
    const {offer, state} = this.answer;
    if (state.outdated) this.change({});
    else if (offer && !state.marked) {
      byId("comment").value ||= offer.comment;
      this.change({ticks: offer.ticks, adjustment: offer.adjustment, comment: byId("comment").value});
    }
  }

  full() {
    const ticks = this.rubric.items.filter(item => item.share > 0).map(item => item.id), [, short] = room(ticks, this.rubric);
    this.change({ticks, adjustment: short > 1e-6 ? short : 0});
  }

  adjust(points) {
    const {state} = this.answer, ticked = this.rubric.items.filter(item => state.ticks.includes(item.id));
    const wanted = (scoreOf(state, this.rubric) + points) / this.rubric.points;
    this.change({adjustment: ticked.reduce((left, item) => left - item.share, wanted)});
  }

  change(fields) {
    const {ticks, adjustment} = {...this.answer.state, ...fields}, [least, most] = room(ticks, this.rubric);
    this.annotate({...fields, adjustment: Math.min(Math.max(adjustment, least), most), marked: true, outdated: false, marker: byId("marker").textContent});
  }

  annotate(fields) {
    const {id, label, state} = this.answer, {ticks, adjustment, marked, outdated, comment, flag} = Object.assign(state, fields);
    const score = scoreOf(state, this.rubric);
    save({...this.about, id, label, score, base: state.version, key: state.key, rubric: this.rubric.version, ticks, adjustment, marked, outdated, comment, flag});
    this.draw();
  }

  saveTyping() {
    clearTimeout(this.typing);
    if (!this.answer || this.isBusy || !byId("comment")) return;
    if (this.isAdjusting) this.takeAdjustment();
    const {state} = this.answer, comment = byId("comment").value.trim(), flag = state.flag === null ? null : byId("note").value;
    if (comment !== state.comment.trim() || flag !== state.flag || byId("saved").textContent === "Typing…") this.annotate({comment, flag});
  }

  takeAdjustment() {
    const {state} = this.answer, {points} = this.rubric, box = byId("adjustment"), adjustment = Number(box.value) / points;
    const [least, most] = room(state.ticks, this.rubric);
    this.isAdjusting = false;
    if (box.validity.badInput || adjustment < least - 1e-6 || adjustment > most + 1e-6) {
      say("news", `With these items, the adjustment goes from ${figure(least * points)} to ${figure(most * points)}. The mark is as it was.`);
    } else if (box.value !== "" || state.adjustment) this.change({adjustment});
  }

  // What the desk now holds. Later changes that are still on their way stay on the screen.
  heard(change, {state, answer, ...news}) {
    if (["assignment", "proof", "second"].some(key => change[key] !== this.about[key])) return;
    this.update(news);
    if (change.id !== this.answer?.id) return;
    if (answer) return this.show(answer);
    const typed = byId("comment").value.trim() !== this.answer.state.comment.trim();
    Object.assign(this.answer.state, unsent(change).length ? {version: state.version} : state);
    if (!typed && document.activeElement !== byId("comment")) byId("comment").value = this.answer.state.comment;
    this.draw();
  }

  savedComments() {
    const use = text => {
      const now = byId("comment").value;
      byId("comment").value = (now.includes(text) ? now.replace(text, "") : `${now.trim()}\n${text}`).trim();
      this.saveTyping();
    };
    chooseComment(this.rubric.remarks, byId("comment").value, use, reporting((action, body) => this.send(action, body)));
  }

  editRubric() {
    const send = async (action, body) => {
      await drained();
      const reply = await this.send(action, body);
      if (reply.saved) {
        this.mayUndo = String(reply.recent[0]?.spans);
        await this.waitFor(() => this.refresh());
      }
      return reply;
    };
    editRubric(this.about.assignment, this.rubric, send, this.undoing);
  }

  async refresh() {
    await this.send("guide");
    const {mayUndo} = this, top = scrollY;
    if (this.answer) this.show(await this.queue.open(this.answer.id));
    this.mayUndo = mayUndo;
    scrollTo(0, top);
  }

  // A change to anything that is not on the screen is shown first, and undone by a second u.
  async undoLast() {
    await drained();
    const {change, passed} = await this.send("last"), others = passed.length ? `Someone else has since changed ${passed.join(", ")}, which stays. ` : "";
    if (!change) return say("news", `${others}You have nothing to undo on this question.`);
    if ((change.id && change.id === this.answer?.id) || this.mayUndo === String(change.spans)) return this.undo(change, others);
    if (change.id && !this.within) this.show(await this.queue.visit(change.id, this.answer));
    this.mayUndo = String(change.spans);
    say("news", `${others}Press u again to undo this: ${described({...change, part: ""})}.`);
  }

  undoing = reporting(change => this.isBusy || this.waitFor(() => this.undo(change, "")));

  async undo(change, others) {
    await drained();
    await this.send("undo", {spans: change.spans, request: requestOfRun(this.about.assignment)});
    await this.queue.forgetReady();
    await this.refresh();
    say("news", `${others}This change is now undone: ${described({...change, part: ""})}.`);
  }

  async copy() {
    await drained();
    const {id, state} = this.answer, {copied, recent} = await this.send("copy", {id, base: state.version, request: requestOfRun(this.about.assignment)});
    await this.queue.forgetReady();  // it may be one of them
    await this.refresh();
    if (copied) this.mayUndo = String(recent[0].spans);
    say("news", `Identical answers given this mark: ${copied}.`);
  }

  toggle(what) {
    this.beside = this.beside === what ? "" : what;
    return this.drawBeside();
  }

  async drawBeside() {
    const {beside, answer} = this;
    fill(byId("beside"), beside in this.guide && typeset(this.guide[beside]));
    if (beside !== "code" || !answer) return;
    const found = await ask(this.about.assignment, "case", {id: answer.id});
    if (this !== active || this.beside !== beside || this.answer !== answer) return;
    const failed = found.checks.filter(each => !each.passed).map(each => make("li", {}, `✗ ${each.task}: ${each.label}`));
    fill(byId("beside"), make("ul", {}, failed), found.code ? make("pre", {}, found.code) : found.files.map(file => showFile(file, false)));
  }
}

onReply((change, reply) => active?.heard(change, reply));
addEventListener("retracted", reporting(() => active ? active.waitFor(() => active.refresh()) : dispatchEvent(new Event("hashchange"))));
addEventListener("pagehide", leaveMarking);
addEventListener("pageshow", event => event.persisted && location.reload());
