package scenarios

import (
	"reflect"
	"slices"
	"testing"

	"github.com/kubewedge/wedge/internal/kube/kubeversion"
)

func TestEveryBuiltInScenarioIsComplete(t *testing.T) {
	all, err := readCatalogue()
	if err != nil {
		t.Fatal(err)
	}
	latest, err := kubeversion.Parse(kubeversion.Default)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range all {
		if _, err := catalogue.Open(s.Name + ".yaml"); err != nil {
			t.Errorf("%s is not in a file of that name", s.Name)
		}
		if e := s.Explain; e.Mechanism == "" || e.Recognise == "" || len(e.Safe) == 0 || len(e.Unsafe) == 0 || e.Upstream == "" {
			t.Errorf("%s does not explain itself in full: %+v", s.Name, e)
		}
		if !slices.ContainsFunc(s.Expect, func(e Expectation) bool { return e.With == "" && latest.In(e.Kubernetes) }) {
			t.Errorf("%s expects nothing of stock %s", s.Name, latest)
		}
	}
}

func TestAWrittenScenarioReadsBackTheSame(t *testing.T) {
	for _, s := range All() {
		data, err := s.YAML()
		if err != nil {
			t.Fatal(err)
		}
		again, err := Parse(s.Name, data)
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(again[0], s) {
			t.Errorf("%s changed:\n%s", s.Name, data)
		}
	}
}
