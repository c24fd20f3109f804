package toolkit

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

func TestCheckSeesTheHostsMemoryWhoeverLinks(t *testing.T) {
	m := newTeam(t)
	cases := filepath.Join(e2etest.Root(), "e2e", "cases", "field-bug")
	for build, want := range map[string]string{
		`bisheng -g -c "$bug/upload_longer_than_host_vector.asc" -o a.o; g++ a.o -L"$ASCEND_HOME_PATH/lib64" -lascendcl`: "vector.asc:21:5: error: aclrtMemcpy reads 512 bytes",
		`./simtbox cc "$bug/host_mask_never_cleared.asc"`:                                                                "cleared.asc:11:9: error:",
		`bisheng --sanitizer "$bug/parameter_field_never_set.asc"`:                                                       "uses q.zero_point, which the host never set",
	} {
		result := m.try(enter + "bug='" + cases + "'; " + build + "; ./a.out; SIMTBOX_MODE=check ./a.out")
		if result.Status != 121 || result.Stdout != "finished\nfinished\n" || !strings.Contains(result.Stderr, want) {
			t.Errorf("%s: %v", build, result)
		}
	}
}
