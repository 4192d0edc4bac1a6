import { url } from "./session.js";

/**
 * Runs one subscription over the protocol graphql-transport-ws. GraphiQL's own client retries in
 * silence, and then shows the socket's event or a stack trace. This one says at once what ended it.
 * @param {object} operation
 * @param {Record<string, string>} headers
 * @param {(event: object) => void} onEvent gets each event, and each failure as an answer with errors
 * @param {(why: string) => void} onEnd is called once
 * @returns {() => void} a function that ends the subscription
 */
export function listen(operation, headers, onEvent, onEnd) {
  const socket = new WebSocket(url.replace(/^http/, "ws"), "graphql-transport-ws");
  /** @param {object} message */
  const send = (message) => socket.send(JSON.stringify(message));
  /** @param {{message: string, extensions?: {code?: string}}[]} [errors] */
  const end = (errors) => {
    if (!socket.onclose) return;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    if (errors) onEvent({ errors });
    onEnd(errors ? reasonFor(errors[0]) : "");
  };
  socket.onopen = () => send({ type: "connection_init", payload: headers });
  socket.onmessage = ({ data }) => {
    const { type, payload } = JSON.parse(data);
    if (type === "connection_ack") send({ type: "subscribe", id: "1", payload: operation });
    if (type === "ping") send({ type: "pong" });
    if (type === "next" && payload.data) onEvent(payload);
    else if (type === "next") end(payload.errors);
    if (type === "error") end(payload);
    if (type === "complete") end();
  };
  socket.onclose = ({ code, reason }) => end([{ message: code === 4403 ? SESSION_ENDED : reason || "The server is not answering." }]);
  return () => end();
}

const SESSION_ENDED = "Your session has ended. Log in again.";

/** @param {{message: string, extensions?: {code?: string}}} error */
function reasonFor({ message, extensions }) {
  return extensions?.code === "UNAUTHENTICATED" ? SESSION_ENDED : message[0].toUpperCase() + message.slice(1);
}
