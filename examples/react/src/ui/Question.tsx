import { makeVar } from "@apollo/client";
import { useReactiveVar } from "@apollo/client/react";
import * as Dialog from "@radix-ui/react-dialog";
import type { ComponentProps, ReactNode } from "react";
import { rememberFocus } from "./focus";
import { Form } from "./Form";

interface Question extends Pick<ComponentProps<typeof Form>, "action" | "onSubmit"> {
  title: string;
  detail: string;
  fields?: ReactNode;
}

const current = makeVar<(Question & { giveFocusBack: () => void }) | null>(null);

/** Opens a dialog that asks before something is done. */
export function ask(question: Question): void {
  current({ ...question, giveFocusBack: rememberFocus() });
}

/** Shows the question that was last asked. The app has one of these. */
export function QuestionDialog(): ReactNode {
  const question = useReactiveVar(current);
  if (!question) return null;
  const close = (): void => void current(null);
  return (
    <Dialog.Root open onOpenChange={close}>
      <Dialog.Portal>
        <Dialog.Overlay className="overlay">
          {/* A stray click beside the dialog must not throw away what was typed. */}
          <Dialog.Content className="card dialog" onCloseAutoFocus={question.giveFocusBack} onInteractOutside={(event) => event.preventDefault()}>
            <Dialog.Title>{question.title}</Dialog.Title>
            <Dialog.Description className="muted">{question.detail}</Dialog.Description>
            <Form
              action={question.action}
              onSubmit={(values, edited) => question.onSubmit(values, edited).then(close)}
              aside={<Dialog.Close className="outline">Cancel</Dialog.Close>}
            >
              {question.fields}
            </Form>
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
