import { ApolloProvider } from "@apollo/client/react";
import { createRoot } from "react-dom/client";
import { createBrowserRouter } from "react-router";
import { RouterProvider } from "react-router/dom";
import { Toaster } from "sonner";
import { client } from "./api/client";
import { token } from "./api/session";
import { routes } from "./routes";
import { Welcome } from "./screens/Welcome";
import { QuestionDialog } from "./ui/Question";

createRoot(document.getElementById("root")!).render(
  <ApolloProvider client={client}>
    {token ? <RouterProvider router={createBrowserRouter(routes)} /> : <Welcome />}
    <QuestionDialog />
    <Toaster theme="system" position="bottom-center" />
  </ApolloProvider>,
);
