import { listen } from "./live.js";
import { followSession, forgetToken, identify, send, withToken } from "./session.js";
import { tabs } from "./tabs.js";

/** @type {(id: string) => HTMLElement} */
const element = (id) => document.getElementById(id);

/** @type {Record<string, string>} the Headers pane as it was at the last run */
let paneHeaders = {};

async function showIdentity() {
  const identity = await identify(paneHeaders);
  element("identity").textContent = identity.text;
  element("identity").classList.toggle("problem", !!identity.isProblem);
  element("forget").hidden = !identity.signedIn && !identity.isProblem;
  return identity;
}

/**
 * @param {boolean} listening
 * @param {string} why says what ended the subscription
 */
function showListening(listening, why = "") {
  element("live").textContent = listening ? "Listening. Leaving this tab stops the subscription." : `The subscription has stopped. ${why}`;
  element("post").hidden = !listening;
}

/** Returns an answer with an error, or else an observable of the subscription's events. */
async function subscribe(operation) {
  const { signedIn, text } = await showIdentity();
  if (!signedIn) return { errors: [{ message: text }] };
  return {
    subscribe(observer) {
      showListening(true);
      const unsubscribe = listen(operation, withToken(paneHeaders), (event) => observer.next(event), (why) => {
        showListening(false, why);
        observer.complete();
        void showIdentity();
      });
      return { unsubscribe };
    },
  };
}

async function fetcher(operation, options) {
  // The schema loads without a token, so that a dead one cannot keep it away.
  if (!options.documentAST && operation.operationName === "IntrospectionQuery") return send(operation, {});
  paneHeaders = options.headers ?? {};
  const kind = options.documentAST && GraphiQL.GraphQL.getOperationAST(options.documentAST, operation.operationName)?.operation;
  if (kind === "subscription") return subscribe(operation);
  try {
    const answer = await send(operation, withToken(paneHeaders));
    if (answer.data) followSession(operation.query, answer.data, paneHeaders);
    return answer;
  } catch {
    return { errors: [{ message: "The server is not answering." }] };
  } finally {
    await showIdentity();
  }
}

element("forget").onclick = () => {
  forgetToken();
  void showIdentity();
};
element("post").onclick = async () => {
  const query = 'mutation { createBlog(input: { content: "A live event from the playground." }) { userErrors { message } } }';
  const { data, errors } = await send({ query }, withToken(paneHeaders));
  const [failure] = errors ?? data.createBlog.userErrors;
  if (failure) element("live").textContent = failure.message;
};
// The Docs search closes its results when its input loses the focus, which is before a click on one of them ends.
addEventListener("mousedown", (event) => event.target.closest?.(".graphiql-doc-explorer-search [role=listbox]") && event.preventDefault());

void showIdentity();
ReactDOM.createRoot(element("playground")).render(React.createElement(GraphiQL, { fetcher, defaultTabs: tabs }));
