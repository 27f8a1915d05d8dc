// Which answer comes next, and which came before. One is always dealt ahead of need.

import {say} from "./dom.js";
import {drained} from "./outbox.js";

export class Queue {
  ready = null;    // dealt already, for the next key
  coming = null;   // the request for that
  behind = [];     // the ids that Previous goes back through
  ahead = [];      // and those that Next then returns to
  passed = new Set();
  isDealing = false;

  // `listed` are the ids to go through, if they are not dealt. `inHand` gives those still in use.
  constructor(send, listed, inHand) {
    Object.assign(this, {send, listed, inHand});
  }

  kept() {
    return [...new Set([this.ready?.id, ...this.ahead, ...this.inHand()])].filter(Boolean);
  }

  get isReady() {
    return Boolean(this.ready) && !this.ahead.length;
  }

  deal() {
    const asked = this.send("deal", {kept: this.kept(), passed: [...this.passed]});
    return this.coming = asked.then(reply => { this.ready = reply.answer; }).finally(() => { this.coming = null; });
  }

  prepare() {
    if (this.isDealing && !this.ready && !this.coming) this.deal().catch(() => {});
  }

  async forgetReady() {
    await this.coming?.catch(() => {});
    this.ready = null;
  }

  take(from) {
    const dealt = this.ready;
    if (from && (!from.state.marked || from.state.outdated)) this.passed.add(from.id);
    if (from) this.behind.push(from.id);
    this.ready = null;
    return dealt;
  }

  async next(from) {
    const id = this.ahead.at(-1) ?? this.listed?.[this.listed.indexOf(from?.id) + 1];
    if (id) {
      const answer = await this.open(id);
      this.ahead.pop();
      if (from) this.behind.push(from.id);
      return answer;
    }
    if (this.listed) return say("news", "That was the last answer in this list.");
    this.isDealing = true;
    await this.coming?.catch(() => {});
    if (!this.ready) await this.deal();
    return this.take(from);
  }

  async previous(from) {
    if (!this.behind.length) return;
    return this.visit(this.behind.at(-1), from);
  }

  // Next then returns to `from`.
  async visit(id, from) {
    const answer = await this.open(id);
    if (this.behind.at(-1) === id) this.behind.pop();
    if (from) this.ahead.push(from.id);
    return answer;
  }

  async open(id) {
    await drained();
    return (await this.send("show", {id, kept: this.kept()})).answer;
  }

  // Returns how many were passed over, which may now be dealt again.
  startAgain() {
    const count = this.passed.size;
    this.passed.clear();
    return count;
  }
}
