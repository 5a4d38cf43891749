// Runs by tasks. It is one stop for Tab, and the arrow keys move within it.
import { html } from "./vendor/preact-htm.js";
import { moment, runSeconds, stateName } from "./format.js";
import { Empty, matches, useFirst } from "./parts.js";
import { address, taskLink } from "./route.js";
import { RunBar } from "./trends.js";

const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

function move(event) {
  const cell = event.target.closest("td");
  if (!cell || !MOVES[event.key]) return;
  const [down, right] = MOVES[event.key];
  event.preventDefault();
  event.currentTarget.rows[cell.parentNode.sectionRowIndex + down]?.cells[cell.cellIndex + right]
    ?.querySelector("a")
    ?.focus();
}

export function Grid({ route, dag, run, runs, tasks }) {
  const [shown, more] = useFirst(
    tasks.filter((task) => matches(route.q, task.id)),
    50,
  );
  if (!dag.runs.length) return html`<${Empty}>This DAG has no runs yet.<//>`;
  const longest = Math.max(...dag.runs.map(runSeconds));
  const chosen = route.task?.split("[")[0];
  const stop = shown.find((task) => task.id === chosen) ?? shown[0];
  const dates = new Map(dag.runs.map((each) => [each, moment(each.logicalDate)]));

  function cell(task, each) {
    const state = runs.get(each).get(task.id)?.state ?? "none";
    const title = `${task.id}, ${dates.get(each)}: ${stateName(state)}`;
    return html`
      <td class=${each === run ? "chosen" : ""}>
        <a class="mark square ${state}"
          href=${address({ ...route, run: each.name, task: task.id, attempt: null })} title=${title}
          tabindex=${task === stop && each === (run ?? dag.runs[0]) ? 0 : -1}
          aria-current=${each === run && task.id === chosen} />
      </td>`;
  }

  return html`
    <div class="scroll">
      <table class="grid">
        <thead>
          <tr>
            <th scope="col">Task</th>
            ${dag.runs.map(
              (each, n) => html`
              <th scope="col" class=${each === run ? "chosen" : ""}>
                ${n % 5 === 0 && html`<small>${dates.get(each).slice(5, 16)}</small>`}
                <${RunBar} run=${each} share=${runSeconds(each) / longest} current=${each === run} />
              </th>`,
            )}
          </tr>
        </thead>
        <tbody onKeyDown=${move}>
          ${shown.map(
            (task) => html`
            <tr key=${task.id} class=${task.id === chosen ? "chosen" : ""}>
              <th scope="row">
                <a href=${taskLink(run, task.id)} tabindex="-1">${task.id}${task.mapped && " [ ]"}</a>
              </th>
              ${dag.runs.map((each) => cell(task, each))}
            </tr>`,
          )}
        </tbody>
      </table>
      ${more}
    </div>`;
}
