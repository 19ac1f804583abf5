package binaries

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

var thing = Entry{Key: "things/one", Title: "a thing", Files: []string{"file"}}

// TestMain doubles as another run, which fills half of the entry, says so, and
// finishes when its input ends.
func TestMain(m *testing.M) {
	if os.Getenv("BE_ANOTHER_RUN") == "" {
		os.Exit(m.Run())
	}
	cache, err := Open(nil)
	if err == nil {
		_, err = cache.Fill(context.Background(), thing, func(ctx context.Context, out, work string) error {
			err := writing("half")(ctx, out, work)
			fmt.Println("half way")
			_, _ = io.Copy(io.Discard, os.Stdin)
			return errors.Join(err, writing("theirs")(ctx, out, work))
		})
	}
	if err != nil {
		panic(err)
	}
}

func writing(content string) Producer {
	return func(_ context.Context, out, _ string) error {
		return os.WriteFile(filepath.Join(out, "file"), []byte(content), 0o644)
	}
}

// emptyCache knows no real publisher.
func emptyCache(t *testing.T, sources string) (*Cache, *gbytes.Buffer) {
	t.Setenv("WEDGE_CACHE", t.TempDir())
	t.Setenv("WEDGE_SOURCES", sources)
	progress := gbytes.NewBuffer()
	cache, err := Open(progress)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	cache.hosts = releaseHosts{mirror: cache.hosts.mirror, idleTimeout: cache.hosts.idleTimeout}
	return cache, progress
}

func anotherRun(t *testing.T) (cmd *exec.Cmd, finish io.Closer) {
	g := NewWithT(t)
	cmd = exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), "BE_ANOTHER_RUN=1")
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	g.Expect(errors.Join(inErr, outErr, cmd.Start())).To(Succeed())
	t.Cleanup(func() { _ = cmd.Wait() })
	g.Expect(bufio.NewReader(stdout).ReadString('\n')).To(Equal("half way\n"))
	return cmd, stdin
}

func fillWith(ctx context.Context, cache *Cache, content string) (string, error) {
	dir, err := cache.Fill(ctx, thing, writing(content))
	if err != nil {
		return "", err
	}
	got, err := os.ReadFile(filepath.Join(dir, "file"))
	return string(got), err
}

func TestTwoColdRunsProduceOnce(t *testing.T) {
	g := NewWithT(t)
	cache, progress := emptyCache(t, "")
	_, finish := anotherRun(t)
	got := make(chan string, 1)
	go func() { got <- fmt.Sprint(fillWith(t.Context(), cache, "ours")) }()
	g.Eventually(progress, "1m").Should(gbytes.Say("a thing: waiting for another run"))
	finish.Close()
	g.Eventually(got, "1m").Should(Receive(Equal("theirs<nil>")))
}

func TestAKilledRunLeavesNoHalfEntry(t *testing.T) {
	g := NewWithT(t)
	cache, _ := emptyCache(t, "")
	other, _ := anotherRun(t)

	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	g.Expect(fillWith(impatient, cache, "ours")).Error().To(MatchError(context.Canceled))

	g.Expect(other.Process.Kill()).To(Succeed())
	g.Expect(fillWith(t.Context(), cache, "ours")).To(Equal("ours"))
	g.Expect(filepath.Glob(filepath.Join(cache.Dir, "things", "*"))).To(ConsistOf(HaveSuffix("one"), HaveSuffix("one.lock")))
}

func TestAnEntryThatLostAFileIsMadeAgain(t *testing.T) {
	g := NewWithT(t)
	cache, _ := emptyCache(t, "")
	g.Expect(fillWith(t.Context(), cache, "first")).To(Equal("first"))
	g.Expect(fillWith(t.Context(), cache, "second")).To(Equal("first"))
	g.Expect(os.Remove(filepath.Join(cache.Dir, thing.Key, "file"))).To(Succeed())
	g.Expect(fillWith(t.Context(), cache, "third")).To(Equal("third"))
}

func TestOnlyEntriesThatNobodyRetainsAreRemoved(t *testing.T) {
	g := NewWithT(t)
	cache, _ := emptyCache(t, "")
	entries := map[string]Entry{}
	for key, age := range map[string]time.Duration{"a/used": 3, "a/recent": 1, "a/stale": 3, "b/other": 3} {
		entries[key] = Entry{Key: key, Files: []string{"file"}}
		dir, err := cache.Fill(t.Context(), entries[key], writing(key))
		g.Expect(errors.Join(err, os.Chtimes(dir, time.Time{}, time.Now().Add(-age*time.Hour)))).To(Succeed())
	}
	foreign := filepath.Join(cache.Dir, "a", "io.containerd.content")
	g.Expect(errors.Join(os.Mkdir(foreign, 0o755), os.Chtimes(foreign, time.Time{}, time.Unix(1, 0)))).To(Succeed())
	cache.Retain(entries["a/used"], 2*time.Hour)
	g.Expect(foreign).To(BeADirectory())
	for key, entry := range entries {
		_, found := cache.Find(entry)
		g.Expect(found).To(Equal(key != "a/stale"), key)
	}
}

func TestSourcesAreTriedInOrder(t *testing.T) {
	g := NewWithT(t)
	cache, _ := emptyCache(t, "build, conda")
	halfWay := source{kind: fromConda, produce: func(ctx context.Context, out, work string) error {
		return errors.Join(writing("half")(ctx, out, work), errors.New("no such package"))
	}}
	forbidden := source{kind: fromRelease, produce: writing("forbidden")}
	idle := source{kind: fromBuild, produce: func(context.Context, string, string) error { return nil }}
	g.Expect(cache.obtain(t.Context(), thing, halfWay, forbidden, idle)).Error().To(MatchError(MatchRegexp(
		`- conda: no such package\n- release: WEDGE_SOURCES leaves it out\n- build: .*no such file`)))

	file, err := cache.program(t.Context(), thing, halfWay, source{kind: fromBuild, produce: writing("built")})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.ReadFile(file)).To(BeEquivalentTo("built"))

	t.Setenv("WEDGE_SOURCES", "conda,biuld")
	g.Expect(Open(nil)).Error().To(MatchError(ContainSubstring(`"biuld"`)))
}
