// Updates of assets, and the runs that they started.
import { html } from "./vendor/preact-htm.js";
import { post, useData } from "./api.js";
import { Field, FormButton } from "./dialog.js";
import { Empty, Loaded, matches, Search, Table, useFirst, When } from "./parts.js";

function Updates({ route, updates }) {
  const [shown, more] = useFirst(updates.filter((each) => matches(route.q, each.uri, each.dag)));
  return html`
    <div class="card">
      <${Table} headers=${["Asset", "Updated", "By", "Started", "Extra"]}>
        ${shown.map(
          (each) => html`
          <tr key=${each.name}>
            <td class="name">${each.uri}</td>
            <td class="muted"><${When} time=${each.time} /></td>
            <td>${each.dag ? `${each.dag} · ${each.task}` : html`<span class="muted">posted</span>`}</td>
            <td>${each.runs.join(", ")}</td>
            <td>${each.extra !== "{}" && html`<code>${each.extra}</code>`}</td>
          </tr>`,
        )}
      <//>
      ${more}
      ${!updates.length && html`<${Empty}>No asset has been updated in ${route.namespace}.<//>`}
    </div>`;
}

export const Assets = ({ route }) => html`
  <main class="page">
    <div class="bar">
      <h1 class="spring">Asset updates</h1>
      <${Search} label="Search" value=${route.q} />
      <${FormButton} label="Post" kind="primary" title="Post an update"
        submit=${(values) => post("post_asset", values)}>
        <${Field} label="URI" name="uri" required />
        <${Field} label="Extra" hint="a JSON object" tag="textarea" name="extra" rows="4" />
      <//>
    </div>
    <${Loaded} answer=${useData("assets", {})}>
      ${(updates) => html`<${Updates} route=${route} updates=${updates} />`}
    <//>
  </main>`;
