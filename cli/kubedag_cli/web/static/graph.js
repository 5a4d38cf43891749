// The graph of a run, with live states.
import { html, useLayoutEffect, useMemo, useRef, useState } from "./vendor/preact-htm.js";
import { count, FINISHED, stateName } from "./format.js";
import { Loaded, matches } from "./parts.js";
import { taskLink } from "./route.js";
import { curve, shapeOf } from "./shape.js";

const GROUPS_OPEN_UP_TO = 60; // tasks
const SMALLEST_AT_FIRST = 0.65; // smaller could not be read, so a larger graph scrolls
const TELLING_FIRST = [
  "running",
  "failed",
  "queued",
  "deferred",
  "up_for_retry",
  "up_for_reschedule",
  "scheduled",
  "upstream_failed",
  "none",
  "success",
  "skipped",
];

function useLayout(tasks, flipped) {
  const [answer, setAnswer] = useState({});
  useLayoutEffect(() => {
    const worker = new Worker(new URL("layout.js", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }) => setAnswer({ data });
    worker.onerror = (event) =>
      setAnswer({ error: `This graph could not be laid out (${event.message}). The grid lists its tasks.` });
    worker.postMessage(shapeOf(tasks, (group) => tasks.length > GROUPS_OPEN_UP_TO !== flipped.includes(group)));
    return () => worker.terminate();
  }, [tasks, flipped]);
  return answer;
}

const Shares = ({ states }) => html`
  <span class="shares">
    ${TELLING_FIRST.map((state) => [state, states.filter((each) => each === state).length]).map(
      ([state, number]) => number > 0 && html`<i class=${state} style=${{ flexGrow: number }} />`,
    )}
  </span>`;

function Box({ box, route, run, states, flip }) {
  const { left, top, width, height, task } = box;
  const style = { left, top, width, height };
  if (box.open) {
    return html`<div class="group" style=${style}>
      <button aria-expanded="true" onClick=${() => flip(box.group)}>▾ ${box.label}</button>
    </div>`;
  }
  const all = box.ids.flatMap((id) => states.get(id)?.mapped ?? [states.get(id)?.state ?? "none"]);
  const state = TELLING_FIRST.find((each) => all.includes(each));
  const several = !task || states.get(task.id)?.mapped;
  const done = `${all.filter((each) => FINISHED.has(each)).length}/${all.length}`;
  const detail = !task
    ? count(box.ids.length, "task")
    : several
      ? `${done} mapped`
      : ["none", "success"].includes(state)
        ? task.kind
        : stateName(state);
  const looks = `node ${state} ${!task || task.mapped ? "stacked" : ""} ${matches(route.q, ...box.ids) ? "" : "faded"}`;
  const inside = html`<i class="mark" /><b>${task ? "" : "▸ "}${box.label}</b><small>${detail}</small>
    ${several && html`<${Shares} states=${all} />`}`;
  if (!task)
    return html`<button class=${looks} style=${style} aria-expanded="false"
      onClick=${() => flip(box.group)}>${inside}</button>`;
  return html`<a class=${looks} style=${style} href=${taskLink(run, task.id)}
    aria-label="${task.id}: ${stateName(state)}"
    title=${states.get(task.id)?.reason ?? task.id}
    aria-current=${route.task?.split("[")[0] === task.id}>${inside}</a>`;
}

function Canvas({ placed, ...rest }) {
  const frame = useRef();
  const [fit, setFit] = useState(1);
  const [chosen, setZoom] = useState();
  const zoom = chosen ?? Math.max(fit, SMALLEST_AT_FIRST);
  const { width, height } = placed;

  useLayoutEffect(() => {
    const measure = () =>
      setFit(Math.min((frame.current.offsetWidth - 16) / width, (frame.current.offsetHeight - 16) / height, 1.15));
    const observer = new ResizeObserver(measure);
    observer.observe(frame.current);
    measure();
    return () => observer.disconnect();
  }, [placed]);

  useLayoutEffect(() => {
    const wanted =
      frame.current.querySelector(".node[aria-current=true]") ?? frame.current.querySelector(".node:not(.faded)");
    wanted?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [rest.route.task, rest.route.q, fit]);

  const edges = useMemo(() => {
    const boxes = new Map(placed.boxes.map((box) => [box.key, box]));
    return html`
      <svg width=${width} height=${height} aria-hidden="true">
        ${placed.edges.map((edge) => html`<path d=${curve(edge, boxes.get(edge.from), boxes.get(edge.to))} />`)}
        ${placed.edges.map((edge) => edge.label && html`<text x=${edge.x} y=${edge.y}>${edge.label}</text>`)}
      </svg>`;
  }, [placed]);

  const drag = (event) =>
    event.buttons === 1 && event.pointerType === "mouse" && frame.current.scrollBy(-event.movementX, -event.movementY);
  return html`
    <div class="graph" ref=${frame} onPointerMove=${drag}>
      <div class="sheet" style=${{ width, height, zoom: String(zoom) }}>
        ${edges}
        ${placed.boxes.map((box) => html`<${Box} key=${box.key} box=${box} ...${rest} />`)}
      </div>
    </div>
    <div class="zoom">
      <button aria-label="Zoom out" onClick=${() => setZoom(zoom / 1.3)}>−</button>
      <button onClick=${() => setZoom(fit)}>Fit</button>
      <button aria-label="Zoom in" onClick=${() => setZoom(Math.min(zoom * 1.3, 2.5))}>+</button>
    </div>`;
}

export function Graph({ tasks, route, run, states }) {
  const [flipped, setFlipped] = useState([]);
  const flip = (group) =>
    setFlipped(flipped.includes(group) ? flipped.filter((each) => each !== group) : [...flipped, group]);
  return html`
    <${Loaded} answer=${useLayout(tasks, flipped)}>
      ${(placed) => html`<${Canvas} placed=${placed} route=${route} run=${run} states=${states} flip=${flip} />`}
    <//>`;
}
