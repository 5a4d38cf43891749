// One task of a run: why it stands where it does, its attempts, and what they left.
import { html, useLayoutEffect, useRef } from "./vendor/preact-htm.js";
import { Clear, Mark } from "./actions.js";
import { useData } from "./api.js";
import { duration, FINISHED, moment, secondsBetween, stateName } from "./format.js";
import { Empty, Loaded, Square, State, Table, Tabs, useFirst } from "./parts.js";
import { link, taskLink } from "./route.js";

const TABS = { log: "Log", attempts: "Attempts", xcom: "XComs", rendered: "Arguments" };

function Log({ query, attempt }) {
  // A task that was stopped may add its last lines a little later.
  const settled = attempt.ended && secondsBetween(attempt.ended) > 60;
  const answer = useData(
    "log",
    { ...query, attempt: attempt.attempt },
    { seconds: settled ? 0 : attempt.ended ? 5 : 1, version: attempt.state },
  );
  const view = useRef();
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (atEnd.current) view.current?.scrollTo(0, view.current.scrollHeight);
  }, [answer.data]);
  const scrolled = ({ target }) => (atEnd.current = target.scrollHeight - target.scrollTop - target.clientHeight < 30);
  const nothing = !attempt.pod
    ? "This attempt needed no pod, so it has no log."
    : attempt.ended
      ? "It printed nothing."
      : "Nothing yet.";
  return html`
    <${Loaded} answer=${answer}>
      ${({ text }) =>
        text
          ? html`<pre class="log" role="log" tabindex="0" ref=${view} onScroll=${scrolled}>${text}</pre>`
          : html`<${Empty}>${nothing}<//>`}
    <//>`;
}

const Attempts = ({ attempts }) => html`
  <div class="scroll">
    <${Table} headers=${["Attempt", "State", "Started (UTC)", "Took"]}>
      ${attempts.map(
        (each) => html`
        <tr>
          <td>
            <a href=${link({ attempt: each.attempt, tab: "log" })}>Attempt ${each.attempt}</a>
            <div class="muted">try ${each.try}</div>
          </td>
          <td><${State} state=${each.state} /><div class="muted">${each.reason}</div></td>
          <td>${moment(each.started ?? each.created)}</td>
          <td>${duration(secondsBetween(each.started ?? each.created, each.ended))}</td>
        </tr>`,
      )}
    <//>
  </div>`;

const Values = ({ values, none }) =>
  Object.keys(values).length
    ? html`<dl class="scroll values">
      ${Object.entries(values).map(([key, text]) => html`<dt>${key}</dt><dd><pre>${String(text)}</pre></dd>`)}
    </dl>`
    : html`<${Empty}>${none}<//>`;

function Details({ route, query, task }) {
  const tab = Object.hasOwn(TABS, route.tab ?? "") ? route.tab : "log";
  const attempt = task.attempts[route.attempt - 1] ?? task.attempts.at(-1);
  const pick = (event) => (location.hash = link({ attempt: event.target.value }));
  return html`
    ${task.reason && html`<p class="why boxed ${task.state}">${task.reason}</p>`}
    ${
      !attempt
        ? html`<${Empty}>It has had no attempt in this run.<//>`
        : html`
      <div class="bar">
        <${Tabs} name="tab" label="Task details" choices=${TABS} current=${tab} />
        <span class="spring" />
        ${
          task.attempts.length > 1 &&
          tab !== "attempts" &&
          html`
          <select aria-label="Attempt" value=${attempt.attempt} onChange=${pick}>
            ${task.attempts.map(
              (each) => html`<option value=${each.attempt}>#${each.attempt} ${stateName(each.state)}</option>`,
            )}
          </select>`
        }
      </div>
      ${tab === "log" && html`<${Log} key=${attempt.attempt} query=${query} attempt=${attempt} />`}
      ${tab === "attempts" && html`<${Attempts} attempts=${task.attempts} />`}
      ${tab === "xcom" && html`<${Values} values=${task.xcom} none="This attempt has left no XComs." />`}
      ${
        tab === "rendered" &&
        html`<${Values} values=${task.rendered} none="This attempt has left no rendered arguments." />`
      }`
    }`;
}

function Indexes({ run, id, mapped, chosen }) {
  const [shown, more] = useFirst(mapped, 400);
  return html`
    <nav class="squares indexes" aria-label="Mapped instances">
      ${shown.map(
        (state, n) => html`
        <${Square} state=${state} href=${taskLink(run, `${id}[${n}]`)}
          title="${id}[${n}]: ${stateName(state)}" current=${chosen === `${id}[${n}]`} />`,
      )}
      ${more}
    </nav>`;
}

export function TaskPanel({ route, run, states, tasks }) {
  const id = route.task.split("[")[0];
  const shape = tasks.find((task) => task.id === id);
  const status = states.get(id);
  const whole = status?.mapped && id === route.task;
  const query = run?.started && !whole ? { run: run.name, task: route.task } : null;
  const seconds = (task) => (FINISHED.has(task.state) ? 0 : 1);
  const answer = useData("task", query && { ...query, attempt: route.attempt }, {
    seconds,
    keep: !!query,
    version: JSON.stringify([status, run?.ended]),
  });
  const heading = useRef();
  useLayoutEffect(() => {
    const opener = document.activeElement;
    heading.current.focus();
    return () => opener.focus({ preventScroll: true });
  }, []);
  return html`
    <aside class="card panel" aria-label="Task">
      <header>
        <div class="bar">
          <h2 class="spring" tabindex="-1" ref=${heading}>${route.task}</h2>
          <a class="close" href=${link({ task: null, attempt: null, tab: null })}
            aria-label="Close the task" title="Close (Esc)">×</a>
        </div>
        <p class="facts">
          <${State} state=${answer.data?.state ?? status?.state ?? "none"} />
          <span>${shape?.kind}</span>
          ${shape?.doc && html`<span class="clipped" title=${shape.doc}>${shape.doc}</span>`}
        </p>
        ${
          run?.started &&
          html`
          <div class="bar">
            <${Clear} run=${run} task=${route.task} />
            ${["success", "failed"].map((state) => html`<${Mark} run=${run} task=${route.task} state=${state} />`)}
          </div>`
        }
        ${status?.mapped && html`<${Indexes} run=${run} id=${id} mapped=${status.mapped} chosen=${route.task} />`}
      </header>
      ${
        query
          ? html`<${Loaded} answer=${answer}>
            ${(task) => html`<${Details} route=${route} query=${query} task=${task} />`}
          <//>`
          : html`<${Empty}>
            ${
              whole
                ? `Choose one of its ${status.mapped.length} instances. The buttons above act on all.`
                : "Its run has not started."
            }
          <//>`
      }
    </aside>`;
}
