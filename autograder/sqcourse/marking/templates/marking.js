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
    "c": ["Comment", () => byId("comment").focus()],
    "s": ["Saved comments", () => this.savedComments()],
    "g": ["Flag", () => this.annotate({flag: this.answer.state.flag === null ? byId("note").value : null})],
    "u": ["Undo", () => this.undo()],
    "a": ["Give this mark to every identical answer", () => this.copy()],
    "k": ["Keep the mark of a changed answer", () => this.answer.state.outdated && this.change({})],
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
    for (const id of ["comment", "note"]) {
      byId(id).onblur = () => this.saveTyping();
      byId(id).oninput = () => {
        clearTimeout(this.typing);
        this.typing = setTimeout(() => this.saveTyping(), 1500);
        Object.assign(byId("saved"), {textContent: "Typing…", className: "waiting"});
      };
    }
    byId("adjustment").onchange = ({target}) => this.answer && this.change({adjustment: Number(target.value) / this.rubric.points});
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
    if (this.isMuted) return true;
    this.isMuted = key === "c";  // until the box has the focus, a comment's letters are not keys
    this.turn = this.turn.then(reporting(async () => {
      if (key === "c") this.isMuted = false;
      if (failures !== this.failures || this !== active || !(this.answer || "npueqml?".includes(key))) return;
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
    if (reply.rubric && JSON.stringify(reply.rubric) !== JSON.stringify(this.rubric)) {
      if (reply.rubric.version !== this.rubric.version) say("news", "The rubric has changed.");
      this.rubric = reply.rubric;
      this.draw();
    }
    this.count(reply.waiting);
    return reply;
  }

  count(waiting) {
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
    if (answer) drawAnswer(answer, this.about.assignment, key => this.press(key));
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

  tick(n) {
    const item = this.rubric.items[n], {ticks, marker, adjustment} = this.answer.state;
    if (!item) return;
    // A mark from elsewhere is all adjustment, which the first tick replaces.
    const own = !ticks.length && marker && marker !== byId("marker").textContent ? 0 : adjustment;
    this.change({ticks: ticks.includes(item.id) ? ticks.filter(id => id !== item.id) : [...ticks, item.id], adjustment: own});
  }

  full() {
    const credits = this.rubric.items.filter(item => item.share > 0);
    const short = credits.reduce((left, item) => left - item.share, 1);
    this.change({ticks: credits.map(item => item.id), adjustment: short > 1e-6 ? short : 0});
  }

  adjust(points) {
    this.change({adjustment: this.answer.state.adjustment + points / this.rubric.points});
  }

  change(fields) {
    this.annotate({...fields, marked: true, outdated: false, marker: byId("marker").textContent});
  }

  annotate(fields) {
    const {id, label, state} = this.answer, {ticks, adjustment, marked, outdated, comment, flag} = Object.assign(state, fields);
    const score = scoreOf(state, this.rubric);
    save({...this.about, id, label, score, base: state.version, ticks, adjustment, marked, outdated, comment, flag});
    this.draw();
  }

  saveTyping() {
    clearTimeout(this.typing);
    if (!this.answer || !byId("comment")) return;
    const {state} = this.answer, comment = byId("comment").value.trim(), flag = state.flag === null ? null : byId("note").value;
    if (comment !== state.comment.trim() || flag !== state.flag || byId("saved").textContent === "Typing…") this.annotate({comment, flag});
  }

  // What the desk now holds. Later changes that are still on their way stay on the screen.
  heard(change, {state, waiting}) {
    if (["assignment", "proof", "second"].some(key => change[key] !== this.about[key])) return;
    this.count(waiting);
    if (change.id !== this.answer?.id) return;
    const typed = byId("comment").value.trim() !== this.answer.state.comment.trim();
    Object.assign(this.answer.state, unsent(change).length ? {version: state.version} : state);
    if (!typed && document.activeElement !== byId("comment")) byId("comment").value = this.answer.state.comment;
    this.draw();
  }

  savedComments() {
    const use = text => {
      byId("comment").value = [byId("comment").value.trim(), text].filter(Boolean).join("\n");
      this.saveTyping();
    };
    chooseComment(this.rubric.remarks, byId("comment").value, use, reporting((action, body) => this.send(action, body)));
  }

  async undo() {
    await drained();
    const from = this.answer, {id} = await this.send("undo", {request: newRequest()});
    await this.open(id);
    if (from && from.id !== id) this.ahead.push(from.id);
  }

  async copy() {
    await drained();
    await this.coming?.catch(() => {});
    const {id, state} = this.answer, {copied} = await this.send("copy", {id, base: state.version, request: newRequest()});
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
  // A key that is held down would otherwise mark or pass answers unseen.
  const name = {ArrowRight: "n", ArrowLeft: "p", "=": "+"}[key] ?? key.toLowerCase();
  if (!event.repeat && active?.press(name)) event.preventDefault();
});
