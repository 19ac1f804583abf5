//go:build catalogue && linux

package explore_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubewedge/wedge/internal/base/exit"
	"github.com/kubewedge/wedge/internal/explore"
	"github.com/kubewedge/wedge/internal/testkit/clitest"
)

// A search is one on real clusters.
type search struct {
	*WithT
	explore.Result
	sh   *clitest.Shell
	with []string
}

// eachSeed searches three times. If until is given, the search is interrupted once its progress says so.
func eachSeed(t *testing.T, component string, trials int, until string, check func(search)) {
	for seed := 1; seed <= 3; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := search{WithT: NewWithT(t), sh: clitest.New(t)}
			if component != "" {
				s.with = []string{"--with", component}
			}
			p := s.sh.Start(append([]string{
				"explore", "--provider", "local", "--trials", fmt.Sprint(trials), "--seed", fmt.Sprint(seed), "-o",
				"json",
			}, s.with...)...)
			if until != "" {
				p.Await(until, 1)
				s.Expect(p.Signal(os.Interrupt)).To(Or(Succeed(), MatchError(os.ErrProcessDone)))
			}
			ended := p.Wait()
			ended.JSON(&s.Result)
			s.Expect(s.Trials).To(BeNumerically("<=", trials))
			s.Expect(ended.Code == exit.Failed).To(Equal(len(s.Findings) > 0), "%s", ended)
			for _, f := range slices.Concat(s.Findings, s.Stock) {
				t.Logf("found in trial %d, and proved by %d: %s", f.FoundAt, f.ProvedAt, f.Summary)
			}
			check(s)
			for _, f := range s.Findings {
				s.Expect(s.run(f, "--repeat", "5").Expect(exit.Failed).Results().Counted()).To(
					HaveEach(HaveField("Failed()", true)))
				s.run(f, "--no-fault").Expect(exit.OK)
			}
		})
	}
}

func (s search) run(f *explore.Finding, args ...string) clitest.Result {
	return s.sh.Run(slices.Concat([]string{"run", f.File, "--provider", "local", "--out", "again"}, s.with, args)...)
}

func TestItFindsTheHarmOfEachKnownBadRemedy(t *testing.T) {
	for component, rule := range map[string]string{
		"unfenced-detach": "safe-detach", "evict-everything": "calm-bystander", "leak-disks": "no-leaked-disks",
		"no-unpin-provisioner": "",
	} {
		t.Run(component, func(t *testing.T) {
			eachSeed(t, component, 150, "New under findings", func(s search) {
				s.Expect(s.Findings).To(ContainElement(
					And(HaveField("Rule", rule), HaveField("Steps", BeNumerically("<=", 4)))))
			})
		})
	}
}

func TestItListsTheProvisionersLeakAsStockBehaviour(t *testing.T) {
	eachSeed(t, "", 150, "the claim is deleted, and the provisioner restarts", func(s search) {
		s.Expect(s.Stock).To(ContainElement(HaveField("Like", "upstream/unsaved-volume")))
		s.Expect(s.Findings).To(BeEmpty())
	})
}

func TestItFindsWhatALaterEBSDriverHasFixed(t *testing.T) {
	eachSeed(t, "aws-ebs-csi-driver@1.44.0", 300, "", func(s search) {
		s.with = []string{"--with", "aws-ebs-csi-driver@1.56.0"}
		s.Expect(slices.ContainsFunc(s.Findings, func(f *explore.Finding) bool {
			return s.run(f).Code == exit.OK
		})).To(BeTrue())
	})
}

func TestItFindsNothingInTheReferenceRemedy(t *testing.T) {
	eachSeed(t, "release-dead-node", 150, "", func(s search) {
		s.Expect(s.Findings).To(BeEmpty())
		s.Expect(s.Trials).To(Equal(150))
	})
}

func TestWhenHoldsEachKindOfCall(t *testing.T) {
	file := filepath.Join(clitest.Checkout(t), "internal", "explore", "testdata", "moments.yaml")
	clitest.New(t).Run("run", file, "--provider", "local", "--with", "add-rwx").Expect(exit.OK,
		"the request of add-rwx to update persistentvolumes", "the call to unstage was held, and then lost its reply")
}
