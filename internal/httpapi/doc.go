// Package httpapi serves the GraphQL engine over HTTP, WebSockets and streams. It handles only the transports: package
// engine authenticates, limits and runs the operations.
//
// Start with httpapi.go, which has the routes, and graphql.go, which follows a request to /graphql from start to end.
// The other files hold its steps:
//
//   - address.go, credentials.go and origin.go find out who is calling, and from which site.
//   - body.go reads the body, and request.go decodes it.
//   - response.go encodes the response, and gather.go sends a small one in one write. unsent.go bounds the responses
//     that wait for slow readers.
//   - stream.go sends subscriptions as server-sent events or as multipart responses.
//   - socket.go handles a WebSocket connection, and socket_operation.go the operations on it. subprotocol.go lists
//     what differs between the two WebSocket subprotocols.
//
// upload.go and media.go take pictures in and send them out, and route.go has what such routes share.
package httpapi
