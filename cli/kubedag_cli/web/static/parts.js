// Small pieces that many views use.
import { html, useEffect, useRef, useState } from "./vendor/preact-htm.js";
import { post } from "./api.js";
import { moment, relative, stateName } from "./format.js";
import { link, replace } from "./route.js";

export const State = ({ state }) => html`<span class="state ${state}"><i class="mark" />${stateName(state)}</span>`;

export const Square = ({ state, href, title, current }) =>
  html`<a class="mark square ${state}" href=${href} title=${title} aria-label=${title} aria-current=${current} />`;

export const When = ({ time }) =>
  time && html`<time datetime=${time} title="${moment(time)} UTC">${relative(time)}</time>`;

export const Problem = ({ text }) => text && html`<p class="problem" role="alert">${text}</p>`;

export const Empty = ({ children }) => html`<p class="empty">${children}</p>`;

const Loading = () => html`<p class="empty loading" role="status">Loading…</p>`;

/** Shows an answer from useData through `children`, or that it is on its way, or why it failed. */
export const Loaded = ({ answer, children }) => html`
  <${Problem} text=${answer.error} />
  ${answer.data ? children(answer.data) : !answer.error && html`<${Loading} />`}`;

export const Tabs = ({ name, label, choices, current }) => html`
  <nav class="tabs" aria-label=${label}>
    ${Object.entries(choices).map(
      ([key, text]) => html`<a href=${link({ [name]: key })} aria-current=${key === current}>${text}</a>`,
    )}
  </nav>`;

export const Table = ({ headers, children }) => html`
  <table>
    <thead><tr>${headers.map((each) => html`<th scope="col">${each}</th>`)}</tr></thead>
    <tbody>${children}</tbody>
  </table>`;

/** Its text is the route's `q`. The key / leads here. */
export function Search({ label, value = "" }) {
  const input = useRef();
  useEffect(() => {
    if (document.activeElement !== input.current) input.current.value = value; // the route lags behind typing
  }, [value]);
  return html`<input ref=${input} type="search" placeholder="${label}  /" aria-label=${label}
    onInput=${(event) => replace({ q: event.target.value, from: null })} />`;
}

export const matches = (query, ...texts) =>
  texts
    .join(" ")
    .toLowerCase()
    .includes((query ?? "").toLowerCase());

export function PauseSwitch({ dag, onError }) {
  const [paused, setPaused] = useState(dag.paused); // ahead of a long list, which takes a while to be read again
  useEffect(() => setPaused(dag.paused), [dag]);
  async function flip() {
    try {
      setPaused((await post("suspend", { dag: dag.name, paused: !paused })).paused);
      onError(null);
    } catch (error) {
      onError(error.message);
    }
  }
  return html`<button class="switch" role="switch" aria-checked=${String(!paused)} aria-label="Schedule ${dag.id}"
    title=${paused ? "Paused" : "Active"} onClick=${flip} />`;
}

/** The first rows of a long list, and a button after them that adds more when it is pressed or comes into view. */
export function useFirst(rows, step = 80) {
  const [limit, setLimit] = useState(step);
  const button = useRef();
  const more = () => setLimit(limit + step);
  useEffect(() => {
    const observer = new IntersectionObserver(([entry]) => entry.isIntersecting && more());
    if (button.current) observer.observe(button.current);
    return () => observer.disconnect();
  }, [limit, rows.length]);
  const rest = rows.length - limit;
  return [
    rows.slice(0, limit),
    rest > 0 && html`<button class="more" ref=${button} onClick=${more}>${rest} more</button>`,
  ];
}
