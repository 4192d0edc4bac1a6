package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// target is a user or a blog that an event refers to.
type target struct{ ExternalID string }

// event has the same fields in a webhook's body and in the query "events".
type event struct {
	Type, NotificationKind string
	Actor, User, Blog      target
}

const maxBodyBytes = 64 << 10

// receive serves the webhook.
func receive(ctx context.Context, db *sql.DB, address string) error {
	verifier, err := standardwebhooks.NewWebhook(os.Getenv("FANLINE_WEBHOOK_SECRET"))
	if err != nil {
		return fmt.Errorf("FANLINE_WEBHOOK_SECRET: %w", err)
	}
	if err := copyEvents(ctx, db); err != nil {
		return err
	}
	http.HandleFunc("POST /fanline", func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
		e, err := readEvent(r, verifier)
		if err != nil {
			http.Error(w, "this is not a signed event", http.StatusBadRequest)
		} else if e.Type == "USER_NOTIFIED" {
			// An event can arrive twice, so give your push service the header webhook-id as its key for repeats.
			fmt.Printf("push to %q: %s by %q on %q\n",
				e.User.ExternalID, e.NotificationKind, e.Actor.ExternalID, e.Blog.ExternalID)
		} else if err := copyEvents(r.Context(), db); err != nil {
			log.Print(err)
			http.Error(w, "try again", http.StatusInternalServerError)
		}
	})
	fmt.Println("receiving")
	server := &http.Server{Addr: address, ReadTimeout: 10 * time.Second}
	return server.ListenAndServe()
}

func readEvent(r *http.Request, verifier *standardwebhooks.Webhook) (event, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return event{}, fmt.Errorf("reading the body: %w", err)
	}
	// The signature covers the bytes as they were sent, so verify them before parsing.
	if err := verifier.Verify(body, r.Header); err != nil {
		return event{}, fmt.Errorf("verifying the signature: %w", err)
	}
	var e event
	if err := json.Unmarshal(body, &e); err != nil {
		return event{}, fmt.Errorf("parsing the event: %w", err)
	}
	return e, nil
}
