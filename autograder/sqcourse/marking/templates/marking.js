// Marks one question, answer after answer. Each key saves at once, and the next answer is ready.

import {chooseComment, editRubric, showKeys} from "./dialogs.js";
import {address, byId, fill, link, make, notice, reporting, say, typeset} from "./dom.js";
import {showFile} from "./files.js";
import {filtered} from "./list.js";
import {ask, drained, newRequest, onReply, save, unsent, unsentIds} from "./outbox.js";
import {drawAnswer, drawFrame, drawMark, scoreOf} from "./sheet.js";

const STEP = 0.25, STAY_EVERY = 10000;
let active = null;

export async function showMarking(place, isCurrent) {
  const about = {assignment: place.assignment, proof: place.proof, second: Boolean(place.second)};
  const guide = await ask(about.assignment, "guide", about);
  const listed = place.view === "listed" ? filtered((await ask(about.assignment, "rows", about)).rows, place) : null;
  if (!isCurrent()) return;
  active = new Marking(place, about, guide, listed?.map(each => each.id));
  await active.start();
}

export function leaveMarking() {
  active?.leave();
  active = null;
}

class Marking {
  answer = null;   // on the screen
  ready = null;    // dealt already, for the next key
  coming = null;   // the request for that
  behind = [];     // the ids that Previous goes back through
  ahead = [];      // and those that Next then returns to
  passed = new Set();
  beside = "";
  turn = Promise.resolve();
  failures = 0;

  keys = {
    "f": ["Full marks", () => this.full()],
    "0": ["Zero", () => this.change({ticks: [], adjustment: 0})],
    "n": ["Next", () => this.next()],
    "p": ["Previous", () => this.previous()],
    "+": [`${STEP} more`, () => this.adjust(STEP)],
    "-": [`${STEP} less`, () => this.adjust(-STEP)],
    "c": ["Comment", () => this.comment()],
    "s": ["Saved comments", () => this.savedComments()],
    "g": ["Flag", () => this.annotate({flag: this.answer.state.flag === null ? byId("note").value : null})],
    "u": ["Undo", () => this.undo()],
    "a": ["Give this mark to every identical answer", () => this.copy()],
    "k": ["Keep the mark of a changed answer", () => this.keep()],
    "e": ["Edit rubric", () => editRubric(this.rubric, (action, body) => this.send(action, body))],
    "q": ["Question", () => this.toggle("question")],
    "m": ["Model proof", () => this.toggle("model")],
    "d": ["Code", () => this.toggle("code")],
    "l": ["List", () => { location.hash = address({...this.place, view: "list", id: "", second: ""}); }],
    "?": ["Keys", () => showKeys(this.keys)],
  };

  constructor(place, about, guide, listed) {
    Object.assign(this, {place, about, guide, listed, rubric: guide.rubric});
  }

  async start() {
    drawFrame(this.guide.title, this.about.second, this.keys, key => this.press(key));
    for (const id of ["comment", "note", "adjustment"]) {
      byId(id).onblur = () => this.saveTyping();
      byId(id).oninput = () => {
        clearTimeout(this.typing);
        this.isAdjusting ||= id === "adjustment";
        this.typing = setTimeout(() => this.saveTyping(), 1500);
        Object.assign(byId("saved"), {textContent: "Typing…", className: "waiting"});
      };
    }
    this.timer = setInterval(() => this.send("stay", {kept: this.kept()}).catch(() => {}), STAY_EVERY);
    await (this.turn = reporting(() => this.place.id ? this.open(this.place.id) : this.next())());
  }

  leave() {
    this.saveTyping();
    clearInterval(this.timer);
    ask(this.about.assignment, "stay", {...this.about, kept: unsentIds(this.about)}).catch(() => {});
  }

  // Keys act in the order that they were typed. If a move fails, those typed after it are dropped.
  press(key) {
    const failures = this.failures, action = /^[1-9]$/.test(key) ? () => this.tick(key - 1) : this.keys[key]?.[1];
    if (!action) return false;
    if (key === "c") this.early = [];  // until the box has the focus, a comment's letters wait here
    this.turn = this.turn.then(reporting(async () => {
      if (failures !== this.failures || this !== active || !(this.answer || "npueqml?".includes(key))) {
        this.early = null;
        return;
      }
      this.saveTyping();
      try {
        await action();
      } catch (problem) {
        this.failures++;
        throw problem;
      }
    }));
    return true;
  }

  async send(action, body) {
    const reply = await ask(this.about.assignment, action, {...this.about, ...body});
    if (this !== active) return reply;
    this.update(reply);
    return reply;
  }

  update({rubric, waiting}) {
    if (rubric && JSON.stringify(rubric) !== JSON.stringify(this.rubric)) {
      if (rubric.version !== this.rubric.version) say("news", "The rubric has changed.");
      this.rubric = rubric;
      this.draw();
    }
    if (typeof waiting === "number") byId("left").textContent = `${waiting} left to mark`;
  }

  kept() {
    return [...new Set([...unsentIds(this.about), this.ready?.id, this.answer?.id])].filter(Boolean);
  }

  deal() {
    const asked = this.send("deal", {kept: this.kept(), passed: [...this.passed]});
    return this.coming = asked.then(reply => { this.ready = reply.answer; }).finally(() => { this.coming = null; });
  }

  async next() {
    const from = this.answer;
    if (this.ahead.length) await this.open(this.ahead.at(-1)).then(() => this.ahead.pop());
    else if (this.listed) {
      const id = from && this.listed[this.listed.indexOf(from.id) + 1];
      if (!id) return say("news", "That was the last answer in this list.");
      await this.open(id);
    } else {
      await this.coming?.catch(() => {});
      if (!this.ready) await this.deal();
      if (from && (!from.state.marked || from.state.outdated)) this.passed.add(from.id);
      const dealt = this.ready;
      this.ready = null;
      this.show(dealt);
      if (dealt) this.deal().catch(() => {});
    }
    if (from) this.behind.push(from.id);
  }

  async previous() {
    const from = this.answer;
    if (!this.behind.length) return;
    await this.open(this.behind.at(-1));
    this.behind.pop();
    if (from) this.ahead.push(from.id);
  }

  async open(id) {
    await drained();
    this.show((await this.send("show", {id, kept: this.kept()})).answer);
  }

  show(answer) {
    if (this !== active) return;
    this.answer = answer;
    byId("panel").hidden = !answer;
    history.replaceState(null, "", address({...this.place, id: answer?.id ?? ""}));  // for a reload
    if (answer) drawAnswer(answer, this.about, key => this.press(key));
    else {
      const skipped = this.passed.size ? ` You passed over ${this.passed.size}; press n to see those again.` : "";
      const done = make("p", {id: "done"}, `No other answer is free to mark.${skipped} `, link("Back to the questions", {assignment: this.about.assignment}));
      fill(byId("work"), notice(done));
      this.passed.clear();
    }
    this.draw();
    if (this.beside === "code") reporting(() => this.drawBeside())();
  }

  draw() {
    if (this.answer) drawMark(this.answer.state, this.rubric, n => this.press(String(n + 1)) || this.tick(n));
  }

  comment() {
    const early = this.early ?? [], end = early.indexOf("Escape"), box = byId("comment");
    this.early = null;
    for (const key of end < 0 ? early : early.slice(0, end)) {
      box.value = key === "Backspace" ? box.value.slice(0, -1) : box.value + (key === "Enter" ? "\n" : key.length > 2 ? "" : key);
    }
    if (early.length) box.oninput();
    if (end < 0) box.focus();
    else early.slice(end + 1).forEach(key => this.press(key));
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
    const credits = this.rubric.items.filter(item => item.share > 0);
    const short = credits.reduce((left, item) => left - item.share, 1);
    this.change({ticks: credits.map(item => item.id), adjustment: short > 1e-6 ? short : 0});
  }

  adjust(points) {
    const {state} = this.answer, most = this.rubric.points, ticked = this.rubric.items.filter(item => state.ticks.includes(item.id));
    const wanted = Math.min(Math.max(scoreOf(state, this.rubric) + points, 0), most) / most;
    this.change({adjustment: ticked.reduce((left, item) => left - item.share, wanted)});
  }

  change(fields) {
    this.annotate({...fields, marked: true, outdated: false, marker: byId("marker").textContent});
  }

  annotate(fields) {
    const {id, label, state} = this.answer, {ticks, adjustment, marked, outdated, comment, flag} = Object.assign(state, fields);
    const score = scoreOf(state, this.rubric);
    save({...this.about, id, label, score, base: state.version, key: state.key, rubric: this.rubric.version, ticks, adjustment, marked, outdated, comment, flag});
    this.draw();
  }

  saveTyping() {
    clearTimeout(this.typing);
    if (!this.answer || !byId("comment")) return;
    if (this.isAdjusting) {
      this.isAdjusting = false;
      this.change({adjustment: Number(byId("adjustment").value) / this.rubric.points});
    }
    const {state} = this.answer, comment = byId("comment").value.trim(), flag = state.flag === null ? null : byId("note").value;
    if (comment !== state.comment.trim() || flag !== state.flag || byId("saved").textContent === "Typing…") this.annotate({comment, flag});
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

  async undo() {
    await drained();
    const from = this.answer, {id} = await this.send("undo", {request: newRequest()});
    const wereCopies = from && this.copiedFrom === from.id && id !== from.id;
    await this.open(wereCopies ? from.id : id);
    this.copiedFrom = null;
    say("news", wereCopies ? "The identical answers have their marks taken back." : `Your last change to ${this.answer.label} is undone.`);
    if (from && from.id !== this.answer.id) this.ahead.push(from.id);
  }

  async copy() {
    await drained();
    await this.coming?.catch(() => {});
    const {id, state} = this.answer, {copied} = await this.send("copy", {id, base: state.version, request: newRequest()});
    this.copiedFrom = id;
    this.ready = null;  // it may be one of them
    byId("twins")?.remove();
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
addEventListener("pagehide", leaveMarking);
addEventListener("pageshow", event => event.persisted && location.reload());

addEventListener("keydown", event => {
  const {key, target} = event, dialog = byId("dialog"), isTyping = target.matches("input, textarea, select");
  if (isTyping && !dialog.open && (key === "Escape" || (key === "Enter" && (event.ctrlKey || event.metaKey || target.matches("input"))))) {
    return target.blur();
  }
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  if (dialog.open) return [...dialog.querySelectorAll("[data-key]")].find(each => each.dataset.key === key)?.click();
  if (active?.early) {
    event.preventDefault();
    return active.early.push(key);
  }
  // A key that is held down would otherwise mark or pass answers unseen.
  const name = {ArrowRight: "n", ArrowLeft: "p", "=": "+"}[key] ?? key.toLowerCase();
  if (!event.repeat && active?.press(name)) event.preventDefault();
});
