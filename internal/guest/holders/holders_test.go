package holders

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

func parse(t *testing.T, mountinfo string) Table {
	table, err := Parse(strings.NewReader(mountinfo))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestWhichCopiesArePrivate(t *testing.T) {
	host := parse(t, `
		1 0 8:1 / / rw shared:1 - ext4 /dev/sda1 rw
		2 1 8:16 / /mnt/disks/a rw shared:2 - ext4 /dev/sdb rw`)
	for _, c := range []struct {
		name, parent, mount string
		private             bool
	}{
		{"private", "", "", true},
		{"slave", " master:1", " master:2", false},
		{"peer", " shared:1", " shared:2", false},
		{"shared only among containers", " shared:8", " shared:9", true},
		{"slave under a private parent", "", " master:2", true},
	} {
		copied := parse(t, fmt.Sprintf(`
			11 10 8:1 /mnt /host/mnt rw%s - ext4 /dev/sda1 rw
			12 11 8:16 / /host/mnt/disks/a rw%s - ext4 /dev/sdb rw`, c.parent, c.mount))
		machine := Machine{Host: Namespace{Mounts: host}, Others: []Namespace{{PID: 7, Mounts: copied}}}
		got := machine.Holders("8:16")
		if len(got) != 1 || got[0].PID != 7 || got[0].MountPoint != "/host/mnt/disks/a" || got[0].Private != c.private {
			t.Errorf("%s: got %+v, want one holder with private=%v", c.name, got, c.private)
		}
	}
}

func TestPodUID(t *testing.T) {
	const uid = "0b5e7a52-6f0c-4d0e-9d55-1c2f3a4b5c6d"
	for text, want := range map[string]string{
		"4:memory:/kubepods/besteffort/pod" + uid + "/9f2c\n":                                    uid,
		"0::/kubepods.slice/kubepods-pod0b5e7a52_6f0c_4d0e_9d55_1c2f3a4b5c6d.slice/cri-9f.scope": uid,
		"0::/kubepods/pod11111111-2222-3333-4444-555555555555/node/kubepods/pod" + uid:           uid,
		"/var/lib/kubelet/pods/" + uid + "/volumes/kubernetes.io~local-volume/a":                 uid,
		"0::/kubepods/burstable/pod0123456789abcdef0123456789abcdef/9f2c":                        "0123456789abcdef0123456789abcdef",
		"0::/machine.slice/libpod-" + strings.Repeat("ab", 32) + ".scope":                        "",
	} {
		if got := PodUID(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestParseReadsWhatTheKernelWrites(t *testing.T) {
	escape := strings.NewReplacer(" ", `\040`, "\t", `\011`, "\n", `\012`, `\`, `\134`).Replace
	path := rapid.StringMatching(`/[a-z04 \t\n\\/é-]*`)
	rapid.Check(t, func(t *rapid.T) {
		want := Mount{
			ID: rapid.IntMin(0).Draw(t, "id"), Parent: rapid.IntMin(0).Draw(t, "parent"), Device: "259:3", Type: "ext4",
			Root: path.Draw(t, "root"), Point: path.Draw(t, "point"), Source: rapid.OneOf(path, rapid.Just("")).Draw(t, "source"),
			Shared: rapid.IntRange(0, 3).Draw(t, "shared"), Master: rapid.IntRange(0, 3).Draw(t, "master"),
		}
		tags := strings.NewReplacer(" shared:0", "", " master:0", "").Replace(fmt.Sprintf(" shared:%d master:%d", want.Shared, want.Master))
		line := fmt.Sprintf("%d %d 259:3 %s %s rw%s - ext4 %s rw%s", want.ID, want.Parent, escape(want.Root), escape(want.Point),
			tags, escape(want.Source), rapid.SampledFrom([]string{"", "\n", "\r\n"}).Draw(t, "end"))
		if got, err := Parse(strings.NewReader(line)); err != nil || !slices.Equal(got, Table{want}) {
			t.Fatalf("%q gives %+v (%v), want %+v", line, got, err, want)
		}
		// A file that was cut short is refused, unless only its options are missing.
		cut := line[:rapid.IntRange(1, strings.Index(line, " - ")+7).Draw(t, "cut")]
		if _, err := Parse(strings.NewReader(cut)); err == nil || !strings.Contains(err.Error(), "line 1") {
			t.Fatalf("%q gives %v, want an error with the line", cut, err)
		}
	})
}
