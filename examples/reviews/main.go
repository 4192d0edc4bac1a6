// Command reviews is the part of an app's backend that talks to Fanline, as docs/use/guide.md describes it.
//
//	reviews sync              sends the app's changes to Fanline (sync.go)
//	reviews receive ADDRESS   takes Fanline's webhook (receiver.go), and copies its likes and follows (events.go)
//
// It reads APP_DATABASE, FANLINE_URL, FANLINE_SERVICE_TOKEN and FANLINE_WEBHOOK_SECRET.
package main

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"time"

	_ "github.com/go-sql-driver/mysql"
)

func main() {
	db, err := sql.Open("mysql", os.Getenv("APP_DATABASE")+"?time_zone=%27%2B00:00%27") // Times are read in UTC.
	if err != nil {
		log.Fatalf("APP_DATABASE: %v", err)
	}
	switch args := os.Args[1:]; {
	case len(args) == 1 && args[0] == "sync":
		syncForever(context.Background(), db)
	case len(args) == 2 && args[0] == "receive":
		log.Fatal(receive(context.Background(), db, args[1]))
	default:
		log.Fatal("usage: reviews sync | reviews receive ADDRESS")
	}
}

type object = map[string]any

// callFanline runs an operation with the service token, and decodes its data. Any error is worth another try.
func callFanline(ctx context.Context, query string, variables object, data any) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	body, err := json.Marshal(object{"query": query, "variables": variables})
	if err != nil {
		return err
	}
	url := os.Getenv("FANLINE_URL") + "/graphql"
	//nolint:gosec // The operator chooses the URL.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+os.Getenv("FANLINE_SERVICE_TOKEN"))
	response, err := http.DefaultClient.Do(request) //nolint:gosec // The operator chooses the URL.
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // Only read.
	answer := struct {
		Data   any
		Errors []struct{ Message string }
	}{Data: data}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return fmt.Errorf("reading an answer with the status %d: %w", response.StatusCode, err)
	}
	if len(answer.Errors) > 0 {
		return errors.New(answer.Errors[0].Message)
	}
	return nil
}
