"use client";

import { type ReactNode, useSyncExternalStore } from "react";
import { api, useAction, useApi } from "@/api/index.ts";
import { Button, ButtonLink, Field, Form, FormError, type FormValues, Input, Loading } from "@/ui/index.ts";
import { LoginFrame } from "./login-frame.tsx";

interface Invitation {
  role: string;
  email: string | null;
  first: boolean;
}

const MIN_PASSWORD_LENGTH = 8;

function onHashChange(notify: () => void): () => void {
  window.addEventListener("hashchange", notify);
  return () => window.removeEventListener("hashchange", notify);
}

export function JoinPage(): ReactNode {
  const token = useSyncExternalStore(
    onHashChange,
    () => window.location.hash.slice(1),
    () => null,
  );
  const invitation = useApi<Invitation>(token ? "/invitations/accept" : null, { token });
  const join = useAction((values: FormValues) => api.post("/invitations/accept", { ...values, token }), {
    inline: true,
    onSuccess: () => window.location.replace("/sessions"),
  });

  if (token === "" || (invitation.error && !invitation.data))
    return (
      <LoginFrame title="This link does not work">
        <FormError
          error={invitation.error ?? "Its end is missing. Copy the whole link, including the part after #."}
        />
        <ButtonLink href="/login">Log in</ButtonLink>
      </LoginFrame>
    );
  if (!invitation.data)
    return (
      <LoginFrame title="Join">
        <Loading rows={4} />
      </LoginFrame>
    );

  const { first, role, email } = invitation.data;
  return (
    <LoginFrame
      title={first ? "Create the admin account" : "Join the team"}
      lead={
        first
          ? "You can invite everyone else afterwards."
          : `You were invited as ${role === "admin" ? "an" : "a"} ${role}.`
      }
    >
      <Form method="post" onSubmit={join.mutate}>
        <Field label="Name">
          <Input name="name" autoComplete="name" required autoFocus />
        </Field>
        <Field label="Email">
          <Input
            name="email"
            type="email"
            autoComplete="username"
            required
            defaultValue={email ?? ""}
            readOnly={!!email}
          />
        </Field>
        <Field label="Password" hint={`At least ${MIN_PASSWORD_LENGTH} characters.`}>
          <Input
            name="password"
            type="password"
            autoComplete="new-password"
            minLength={MIN_PASSWORD_LENGTH}
            required
          />
        </Field>
        <FormError error={join.error} />
        <Button type="submit" variant="primary" busy={join.isPending || join.isSuccess}>
          Create account
        </Button>
      </Form>
    </LoginFrame>
  );
}
