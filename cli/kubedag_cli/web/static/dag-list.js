// The first page: what is broken, then every DAG.
import { html, useState } from "./vendor/preact-htm.js";
import { Trigger } from "./actions.js";
import { useData } from "./api.js";
import { count, isMoment, runTitle } from "./format.js";
import { Empty, Loaded, matches, PauseSwitch, Problem, Search, Square, State, Table, When } from "./parts.js";
import { address, link } from "./route.js";

const PAGE_SIZE = 50;
const FILTERS = new Map([
  ["All", () => true],
  ["Running", (dag) => dag.activeRuns],
  ["Failed", (dag) => dag.lastState === "failed"],
  ["Paused", (dag) => dag.paused],
]);

export const NextRun = ({ dag }) =>
  isMoment(dag.nextRun) ? html`<${When} time=${dag.nextRun} />` : dag.paused ? "paused" : dag.nextRun;

export const Tags = ({ dag }) => dag.tags.map((tag) => html`<a class="tag" href=${address({ tag })}>${tag}</a>`);

function Errors({ dags, importErrors }) {
  const errors = [
    ...importErrors.map((each) => [each.place, each.message]),
    ...dags
      .filter((dag) => dag.problem)
      .map((dag) => [html`<a href=${address({ dag: dag.name })}>${dag.id}</a>`, dag.problem]),
  ];
  return (
    errors.length > 0 &&
    html`
    <details class="errors" open=${errors.length <= 5}>
      <summary>${count(errors.length, "import error")}</summary>
      <dl>${errors.map(([place, message]) => html`<dt>${place}</dt><dd>${message}</dd>`)}</dl>
    </details>`
  );
}

const Row = ({ dag, runs, onError }) => html`
  <tr>
    <td class="narrow"><${PauseSwitch} dag=${dag} onError=${onError} /></td>
    <td>
      <a class="name" href=${address({ dag: dag.name })}>${dag.id}</a> <${Tags} dag=${dag} />
      ${dag.problem && html`<span class="tag broken">not ready</span>`}
      <div class="muted clipped">${dag.description}</div>
    </td>
    <td>${dag.schedule ? html`<code>${dag.schedule}</code>` : html`<span class="muted">manual</span>`}</td>
    <td class="muted"><${NextRun} dag=${dag} /></td>
    <td>${
      dag.lastState &&
      html`<${State} state=${dag.lastState} /> <span class="muted"><${When} time=${dag.lastEnded} /></span>`
    }</td>
    <td class="squares">
      ${runs.map(
        (run) => html`<${Square} state=${run.state} title=${runTitle(run)}
        href=${address({ dag: dag.name, run: run.name })} />`,
      )}
    </td>
    <td class="narrow"><${Trigger} dag=${dag} /></td>
  </tr>`;

function List({ route, dags, partial, importErrors, hint }) {
  const [error, setError] = useState();
  const found = dags.filter(
    (dag) => matches(route.q, dag.id, dag.description, ...dag.tags) && (!route.tag || dag.tags.includes(route.tag)),
  );
  const only = FILTERS.has(route.only) ? route.only : "All";
  const chosen = found.filter(FILTERS.get(only));
  const from = +route.from < chosen.length ? Math.max(+route.from, 0) : 0;
  const shown = chosen.slice(from, from + PAGE_SIZE);
  const recent = new Map(
    Object.entries(useData("recent", shown.length ? { dags: shown.map((dag) => dag.name).join() } : null).data ?? {}),
  );
  const runsOf = (dag) => [...new Set([dag.id, dag.name])].flatMap((name) => recent.get(name) ?? []);
  return html`
    <${Errors} dags=${dags} importErrors=${importErrors} />
    <${Problem} text=${error} />
    <div class="bar">
      <h1>DAGs</h1>
      <nav class="segments" aria-label="Filter">
        ${[...FILTERS].map(
          ([name, test]) => html`
          <a href=${link({ only: name, from: null })} aria-current=${name === only}>
            ${name} <small>${found.filter(test).length}</small>
          </a>`,
        )}
      </nav>
      ${
        route.tag &&
        html`<a class="tag" href=${link({ tag: null })} aria-label="Drop the tag ${route.tag}">${route.tag} ×</a>`
      }
      <span class="spring muted" role="status">${partial && "Loading the rest…"}</span>
      <${Search} label="Search DAGs" value=${route.q} />
    </div>
    <div class="card">
      <${Table} headers=${["On", "DAG", "Schedule", "Next run", "Last run", "Recent runs", ""]}>
        ${shown.map((dag) => html`<${Row} key=${dag.name} dag=${dag} runs=${runsOf(dag)} onError=${setError} />`)}
      <//>
      ${
        !dags.length &&
        html`<${Empty}>No DAGs in ${route.namespace}.${" "}
        ${hint || html`Add some with <code>kubedag deploy</code> or <code>kubectl apply</code>.`}
      <//>`
      }
      ${dags.length > 0 && !shown.length && !partial && html`<${Empty}>No DAG matches.<//>`}
    </div>
    ${
      chosen.length > PAGE_SIZE &&
      html`
      <nav class="bar pager" aria-label="More DAGs">
        ${from > 0 && html`<a href=${link({ from: from - PAGE_SIZE })}>Previous</a>`}
        <span class="muted">${from + 1}–${from + shown.length} of ${count(chosen.length, "DAG")}</span>
        ${from + PAGE_SIZE < chosen.length && html`<a href=${link({ from: from + PAGE_SIZE })}>Next</a>`}
      </nav>`
    }`;
}

export function DagList({ route }) {
  const first = useData("dags", { first: PAGE_SIZE }, { seconds: (data) => (data.partial ? 0 : 3) });
  const all = useData("dags", first.data?.partial ? {} : null, { seconds: 5 });
  return html`
    <main class="page">
      <${Loaded} answer=${{ ...first, ...(all.data && all), error: first.error ?? all.error }}>
        ${(data) => html`<${List} route=${route} ...${data} />`}
      <//>
    </main>`;
}
