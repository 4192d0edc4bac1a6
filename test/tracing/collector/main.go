// Command collector runs the OpenTelemetry Collector's own OTLP receiver, and prints the traces that it gets as JSON.
// It is a module of its own, so that the server does not depend on the Collector.
//
//	collector HTTP_ADDRESS GRPC_ADDRESS
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	"go.opentelemetry.io/collector/receiver/receivertest"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: collector HTTP_ADDRESS GRPC_ADDRESS")
	}
	if err := start(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
	fmt.Println("listening")
	select {}
}

func start(ctx context.Context, httpAddress, grpcAddress string) error {
	factory := otlpreceiver.NewFactory()
	config := factory.CreateDefaultConfig()
	settings := map[string]any{"protocols::http::endpoint": httpAddress, "protocols::grpc::endpoint": grpcAddress}
	if err := confmap.NewFromStringMap(settings).Unmarshal(config); err != nil {
		return err
	}
	printer, err := consumer.NewTraces(printTraces)
	if err != nil {
		return err
	}
	receiver, err := factory.CreateTraces(ctx, receivertest.NewNopSettings(factory.Type()), config, printer)
	if err != nil {
		return err
	}
	return receiver.Start(ctx, componenttest.NewNopHost())
}

func printTraces(_ context.Context, traces ptrace.Traces) error {
	text, err := new(ptrace.JSONMarshaler).MarshalTraces(traces)
	if err == nil {
		_, err = fmt.Printf("%s\n", text)
	}
	return err
}
