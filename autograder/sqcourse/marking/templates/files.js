// A student's files, as pictures or as text. None is ever opened as a page.

import {aside, make, row} from "./dom.js";

const MOST_PAGES = 60;

export function showFile(file, isOpen = true) {
  const body = make("div"), download = make("a", {href: file.url}, "Download");
  const shown = make("details", {className: "file", open: isOpen}, make("summary", {}, file.name, file.isMarked && " · marked"), row(download), body);
  let isDrawn = false;
  shown.ontoggle = () => {
    if (isDrawn || !shown.open) return;
    isDrawn = true;
    draw(file, body).catch(problem => body.append(aside(problem.message)));
  };
  return shown;
}

async function draw(file, body) {
  if (file.kind === "picture") return body.append(make("img", {src: file.url, alt: file.name}));
  if (file.kind === "text") return body.append(make("pre", {}, await (await part(file, "text")).text()));
  for (let page = 0; page < MOST_PAGES && body.isConnected; page++) {
    const picture = await (await part(file, page)).blob();
    if (!picture.size) return;
    const onload = event => URL.revokeObjectURL(event.target.src);
    body.append(make("img", {src: URL.createObjectURL(picture), alt: `Page ${page + 1}`, onload}));
  }
  body.append(aside("Download the file for any further pages."));
}

async function part(file, which) {
  const reply = await fetch(`${file.url}?as=${which}`);
  if (!reply.ok) throw new Error((await reply.json()).error);
  return reply;
}
