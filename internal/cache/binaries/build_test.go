package binaries

import (
	"archive/zip"
	"bytes"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"
)

// moduleProxy points the go command at a folder that has only these modules.
func moduleProxy(t *testing.T, modules map[module]map[string]string) {
	g, proxy := NewWithT(t), fstest.MapFS{}
	for m, files := range modules {
		var zipped bytes.Buffer
		archive := zip.NewWriter(&zipped)
		for name, text := range files {
			w, err := archive.Create(m.Path + "@" + m.Version + "/" + name)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(w.Write([]byte(text))).Error().NotTo(HaveOccurred())
		}
		g.Expect(archive.Close()).To(Succeed())
		base := m.Path + "/@v/" + m.Version
		proxy[base+".zip"] = &fstest.MapFile{Data: zipped.Bytes()}
		proxy[base+".mod"] = &fstest.MapFile{Data: []byte(files["go.mod"])}
		proxy[base+".info"] = &fstest.MapFile{Data: []byte(`{"Version": "` + m.Version + `"}`)}
	}
	dir, downloads := t.TempDir(), t.TempDir()
	g.Expect(os.CopyFS(dir, proxy)).To(Succeed())
	for variable, value := range map[string]string{"GOPROXY": "file://" + dir, "GONOPROXY": "none", "GOSUMDB": "off", "GOMODCACHE": downloads} {
		t.Setenv(variable, value)
	}
	// Downloaded modules are read-only.
	t.Cleanup(func() { g.Expect(exec.Command("chmod", "-R", "u+w", downloads).Run()).To(Succeed()) })
}

func TestGoToolHonoursReplaceDirectives(t *testing.T) {
	g := NewWithT(t)
	word := func(text string) map[string]string {
		return map[string]string{"go.mod": "module example.com/word\n", "word.go": "package word\nconst Word = `" + text + "`\n"}
	}
	tool := module{"example.com/tool/v2", "v2.0.0"}
	moduleProxy(t, map[module]map[string]string{
		{"example.com/word", "v1.0.0"}: word("the replacement"),
		{"example.com/word", "v1.1.0"}: word("the requirement"),
		tool: {
			"go.mod":          "module example.com/tool/v2\ngo 1.21\nrequire example.com/word v1.1.0\nreplace example.com/word => example.com/word v1.0.0\n",
			"cmd/say/main.go": "package main\nimport \"example.com/word\"\nfunc main() { println(word.Word) }\n",
		},
	})
	cache, _ := emptyCache(t, "build")
	file, err := cache.GoTool(t.Context(), "example.com/tool/v2/cmd/say@v2.0.0", runtime.GOARCH)
	g.Expect(err).NotTo(HaveOccurred())
	program, err := os.ReadFile(file)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(bytes.Contains(program, []byte("the replacement"))).To(BeTrue())

	g.Expect(cache.GoTool(t.Context(), "example.com/word@v1.0.0", runtime.GOARCH)).Error().To(MatchError(ContainSubstring("is a library")))
	for _, vague := range []string{"example.com/tool", "example.com/tool@latest", "example.com/tool@v2", "../tool@v1.0.0", "-x@v1.0.0"} {
		g.Expect(cache.GoTool(t.Context(), vague, runtime.GOARCH)).Error().To(MatchError(ContainSubstring(`"` + vague + `"`)))
	}

	moduleSums[tool] = "h1:other"
	defer delete(moduleSums, tool)
	g.Expect(moduleBuild{module: tool}.writeScratchModule(t.Context(), t.TempDir())).To(MatchError(errChecksum))
}

func TestAModuleThatNeedsANewerGoSaysHowToGetIt(t *testing.T) {
	future := module{"example.com/future", "v1.0.0"}
	moduleProxy(t, map[module]map[string]string{future: {"go.mod": "module example.com/future\ngo 1.999.0\n"}})
	t.Setenv("GOTOOLCHAIN", "local")
	_, err := future.download(t.Context(), t.TempDir())
	NewWithT(t).Expect(err).To(
		MatchError(MatchRegexp(`^example.com/future@v1.0.0 requires go >= 1.999.0 .*, or set GOTOOLCHAIN=auto$`)))
}

func TestStagingModulesAreTakenAtTheirPublishedVersion(t *testing.T) {
	build := moduleBuild{module: module{"k8s.io/kubernetes", "v1.37.2"}, siblings: "v0.37.2"}
	ours, err := build.scratchGoMod([]byte("module k8s.io/kubernetes\ngo 1.26.0\ngodebug default=go1.26\nreplace k8s.io/api => ./staging/src/k8s.io/api\n"))
	NewWithT(t).Expect(string(ours), err).To(And(
		ContainSubstring("require k8s.io/kubernetes v1.37.2"),
		ContainSubstring("godebug default=go1.26"),
		ContainSubstring("replace k8s.io/api => k8s.io/api v0.37.2"),
	))
}
