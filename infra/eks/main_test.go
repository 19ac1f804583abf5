package eks_test

import (
	"context"
	"flag"
	"log"
	"os"
	"testing"

	"github.com/kubewedge/wedge/internal/aws/account"
	"github.com/kubewedge/wedge/internal/aws/awstest"
)

// The test binary is also the program that signs tokens.
func TestMain(m *testing.M) {
	awstest.Isolate()
	if len(os.Args) > 1 && os.Args[1] == account.TokenCommand {
		if err := printToken(os.Args[2:]); err != nil {
			log.Fatal(err)
		}
		return
	}
	os.Exit(m.Run())
}

func printToken(args []string) error {
	flags := flag.NewFlagSet(account.TokenCommand, flag.ContinueOnError)
	cluster, region := flags.String("cluster", "", ""), flags.String("region", "", "")
	if err := flags.Parse(args); err != nil {
		return err
	}
	a, err := account.Open(context.Background(), account.Settings{Region: *region})
	if err != nil {
		return err
	}
	return a.PrintToken(context.Background(), os.Stdout, *cluster)
}
