// Variables and connections. Their values can be set here, but never read.
import { html } from "./vendor/preact-htm.js";
import { post, useData } from "./api.js";
import { Field, FormButton } from "./dialog.js";
import { Empty, Loaded, matches, Search, Table } from "./parts.js";

function Settings({ route, title, noun, hint, columns }) {
  const save = (values) => post(`set_${noun}`, values);
  const value = html`<${Field} label="Value" hint=${hint} tag="textarea" name="value" rows="4" />`;
  const row = ({ key, ...facts }) => html`
    <tr key=${key}>
      <td class="name">${key}</td>
      ${columns.map((column) => html`<td>${facts[column.toLowerCase()]}</td>`)}
      <td class="muted" aria-label="hidden">••••••••</td>
      <td class="narrow buttons">
        <${FormButton} label="Set" name="Set ${key}" title="Set ${key}"
          submit=${(values) => save({ key, ...values })}>${value}<//>
        <${FormButton} label="Delete" name="Delete ${key}" title="Delete ${key}" danger
          submit=${() => save({ key, value: null })}>
          <p>Tasks that read this ${noun} will no longer find it.</p>
        <//>
      </td>
    </tr>`;
  return html`
    <main class="page">
      <div class="bar">
        <h1 class="spring">${title}</h1>
        <${Search} label="Search" value=${route.q} />
        <${FormButton} label="Add" kind="primary" title="Add a ${noun}" submit=${save}>
          <${Field} label="Key" name="key" required />
          ${value}
        <//>
      </div>
      <${Loaded} answer=${useData(`${noun}s`, {}, { seconds: 10 })}>
        ${(rows) => html`
          <div class="card">
            <${Table} headers=${["Key", ...columns, "Value", ""]}>
              ${rows.filter((each) => matches(route.q, each.key)).map(row)}
            <//>
            ${!rows.length && html`<${Empty}>No ${noun}s in ${route.namespace}.<//>`}
          </div>`}
      <//>
      <p class="muted">Values stay in the Secret kubedag-${noun}s and are never sent to this page.${" "}
        Read one with <code>kubedag ${noun}s get</code>.</p>
    </main>`;
}

export const Variables = ({ route }) =>
  html`<${Settings} route=${route} title="Variables" noun="variable" columns=${[]} />`;

export const Connections = ({ route }) =>
  html`<${Settings} route=${route} title="Connections" noun="connection" hint="a URI or JSON"
    columns=${["Type", "Host", "Port"]} />`;
