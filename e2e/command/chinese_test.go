package command

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

// inChinese runs a shell's command line under a Chinese locale, and checks parts of its standard error.
func inChinese(t *testing.T, dir, line string, stderr ...string) {
	t.Helper()
	command := e2etest.Command(t, dir, "sh", "-c", line)
	command.Env = append(command.Environ(), "LC_ALL=", "LC_MESSAGES=", "LANG=zh_CN.UTF-8", "simtbox="+e2etest.Binary(t))
	result := e2etest.Finish(t, command)
	for _, part := range stderr {
		if !strings.Contains(result.Stderr, part) {
			t.Errorf("%s: want %q on standard error, got %v", line, part, result)
		}
	}
}

func TestFindingsAndAdviceFollowTheLocale(t *testing.T) {
	t.Parallel()
	const (
		kernel  = "/* 越界 */ data[2 * threadIdx.x + 2] = 1;"
		english = "thread (31,0,0) of block (0,0,0) writes data[64], just past the 64 ints allocated at line 9"
		chinese = "错误：线程块 (0,0,0) 的线程 (31,0,0) 写入 data[64]，刚好越过第 9 行分配的 64 个 int 的末尾 [out-of-bounds]\n"
	)
	caret := "| " + strings.Repeat(" ", len("__global__ void k(int* data) { /* WIDE */ data[2 * threadIdx.x + 2] ")) + "^\n"
	dir := e2etest.Folder(t, map[string]string{
		"main.asc": program(kernel, launchWarp),
		"old.json": `{"version": 1, "status": "fault", "findings": [{"kind": "race", "severity": "error", "message": "as it was saved"}]}`,
	})
	inChinese(t, dir, "$simtbox check --report saved.json main.asc", chinese, caret, "说明：data 在此处分配", "位于核函数 k\n", "simtbox: 1 次启动，1 个错误")
	if saved := e2etest.Read(t, dir, "saved.json"); !strings.Contains(saved, english) {
		t.Errorf("the report lacks its English: %s", saved)
	}
	inChinese(t, dir, "$simtbox report saved.json old.json", chinese, "错误：as it was saved")
	inChinese(t, dir, "LC_ALL=C $simtbox report saved.json", "error: "+english)
	inChinese(t, dir, "$simtbox cc --enable-simt main.asc -o built && SIMTBOX_MODE=check ./built", chinese)
	inChinese(t, dir, "$simtbox launch main.asc k --grid 1 --block 32 --mode profile data=zeros:128",
		"  全局内存  1 次访问，", "建议：    data[2 * threadIdx.x + 2] 涉及 3 条 128 字节的缓存行，而 1 条就够了")
}

func TestCompileErrorsFollowTheLocale(t *testing.T) {
	t.Parallel()
	source, err := simplifiedchinese.GBK.NewEncoder().String(program("/* 同步 */ __syncthreads();", launchWarp))
	if err != nil {
		t.Fatal(err)
	}
	inChinese(t, folderWith(t, source), "$simtbox run main.asc", "错误：'__syncthreads' 是 CUDA 的写法；在 Ascend C 中请改用 asc_syncthreads",
		"| "+strings.Repeat(" ", len("__global__ void k(int* data) { /* WIDE */ "))+"^\n")
}
