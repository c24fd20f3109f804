package acl

// need is what must have happened before a call.
type need int

const (
	needsNothing need = iota
	needsInit
	needsContext
)

type definition struct {
	need need
	run  func(*Thread, arguments) *failure
}

// arguments are in the order of the call's declaration.
type arguments = *[10]uint64

// calls has the ACL's functions, and the C++ runtime's own steps of a launch.
var calls = map[string]definition{
	"aclInit":                           {needsNothing, (*Thread).initialize},
	"aclFinalize":                       {needsNothing, (*Thread).finalize},
	"aclrtSetDevice":                    {needsInit, (*Thread).setDevice},
	"aclrtResetDevice":                  {needsInit, (*Thread).resetDevice},
	"aclrtResetDeviceForce":             {needsInit, (*Thread).resetDeviceForce},
	"aclrtGetDevice":                    {needsInit, (*Thread).getDevice},
	"aclrtCreateContext":                {needsInit, (*Thread).createContext},
	"aclrtDestroyContext":               {needsInit, (*Thread).destroyContext},
	"aclrtSetCurrentContext":            {needsInit, (*Thread).setCurrentContext},
	"aclrtGetCurrentContext":            {needsInit, (*Thread).getCurrentContext},
	"aclrtSynchronizeDevice":            {needsContext, forever(0, (*Thread).synchronizeDevice)},
	"aclrtSynchronizeDeviceWithTimeout": {needsContext, (*Thread).synchronizeDevice},

	"aclrtGetVersion":     {needsNothing, (*Thread).getVersion},
	"aclrtGetDeviceCount": {needsNothing, (*Thread).getDeviceCount},
	"aclrtGetRunMode":     {needsNothing, (*Thread).getRunMode},
	"aclrtGetSocName":     {needsNothing, (*Thread).getSocName},
	"aclrtGetDeviceInfo":  {needsNothing, (*Thread).getDeviceInfo},
	"aclrtDeviceSetLimit": {needsInit, (*Thread).setLimit},
	"aclrtDeviceGetLimit": {needsInit, (*Thread).getLimit},
	"GetInstance":         {needsNothing, (*Thread).choosePart},
	"GetCoreNumAiv":       {needsNothing, (*Thread).getVectorCores},
	"GetCoreMemSize":      {needsNothing, (*Thread).getCoreMemory},

	"aclrtMalloc":               {needsContext, (*Thread).malloc},
	"aclrtMallocAlign32":        {needsContext, (*Thread).malloc},
	"aclrtMallocCached":         {needsContext, (*Thread).malloc},
	"aclrtMallocHost":           {needsContext, (*Thread).mallocHost},
	"aclrtFree":                 {needsInit, (*Thread).free},
	"aclrtFreeHost":             {needsInit, (*Thread).freeHost},
	"aclrtFreeWithDevSync":      {needsContext, afterDevice((*Thread).free)},
	"aclrtFreeHostWithDevSync":  {needsContext, afterDevice((*Thread).freeHost)},
	"aclrtGetMemInfo":           {needsContext, (*Thread).getMemInfo},
	"aclrtPointerGetAttributes": {needsNothing, (*Thread).getPointerAttributes},
	"aclrtMemcpy":               {needsContext, (*Thread).memcpy},
	"aclrtMemcpyAsync":          {needsContext, (*Thread).memcpyAsync},
	"aclrtMemcpy2d":             {needsContext, (*Thread).memcpy2d},
	"aclrtMemcpy2dAsync":        {needsContext, (*Thread).memcpy2dAsync},
	"aclrtMemset":               {needsContext, (*Thread).memset},
	"aclrtMemsetAsync":          {needsContext, (*Thread).memsetAsync},

	"aclrtCreateStream":                 {needsContext, (*Thread).createStream},
	"aclrtCreateStreamWithConfig":       {needsContext, (*Thread).createStream},
	"aclrtDestroyStream":                {needsContext, (*Thread).destroyStream},
	"aclrtDestroyStreamForce":           {needsContext, (*Thread).destroyStreamForce},
	"aclrtSynchronizeStream":            {needsContext, forever(1, (*Thread).synchronizeStream)},
	"aclrtSynchronizeStreamWithTimeout": {needsContext, (*Thread).synchronizeStream},
	"aclrtStreamQuery":                  {needsContext, (*Thread).queryStream},
	"aclrtSetStreamFailureMode":         {needsContext, (*Thread).setFailureMode},
	"aclrtLaunchHostFunc":               {needsContext, (*Thread).launchHostFunction},

	"aclrtCreateEvent":                 {needsContext, (*Thread).createEvent},
	"aclrtCreateEventWithFlag":         {needsContext, (*Thread).createEventWithFlag},
	"aclrtCreateEventExWithFlag":       {needsContext, (*Thread).createEventEx},
	"aclrtDestroyEvent":                {needsInit, (*Thread).destroyEvent},
	"aclrtRecordEvent":                 {needsContext, (*Thread).recordEvent},
	"aclrtResetEvent":                  {needsContext, (*Thread).resetEvent},
	"aclrtStreamWaitEvent":             {needsContext, (*Thread).streamWaitEvent},
	"aclrtSynchronizeEvent":            {needsInit, forever(1, (*Thread).synchronizeEvent)},
	"aclrtSynchronizeEventWithTimeout": {needsInit, (*Thread).synchronizeEvent},
	"aclrtQueryEventStatus":            {needsInit, (*Thread).queryEventStatus},
	"aclrtQueryEvent":                  {needsInit, (*Thread).queryEvent},
	"aclrtEventElapsedTime":            {needsInit, (*Thread).elapsedTime},

	"aclrtGetLastError":    {needsNothing, (*Thread).getLastError},
	"aclrtPeekAtLastError": {needsNothing, (*Thread).peekAtLastError},
	"aclGetRecentErrMsg":   {needsNothing, (*Thread).getRecentMessages},

	"findKernel":     {needsNothing, (*Thread).findKernel},
	"parameterSizes": {needsNothing, (*Thread).parameterSizes},
	"launch":         {needsNothing, (*Thread).launch},
}

// forever gives a call no timeout, in the argument that its twin takes one in.
func forever(index int, run func(*Thread, arguments) *failure) func(*Thread, arguments) *failure {
	return func(t *Thread, a arguments) *failure {
		a[index] = ^uint64(0)
		return run(t, a)
	}
}

// afterDevice makes a call wait for the context's streams first.
func afterDevice(run func(*Thread, arguments) *failure) func(*Thread, arguments) *failure {
	return func(t *Thread, a arguments) *failure {
		if failed := t.waitForContext(t.current, noTimeout); failed != nil {
			return failed
		}
		return run(t, a)
	}
}
