package acl

import "time"

// need is what must have happened before a call.
type need int

const (
	needsNothing need = iota
	needsInit
	needsContext
)

type definition struct {
	need need
	run  handler
}

type handler = func(*Thread, arguments) *failure

// arguments are in the order of the call's declaration. Those that it lacks are 0, so one handler can serve a call and its longer twin.
type arguments = *[10]uint64

// actions are the calls that allocate, free, wait or queue work, which a host function may not make.
// The last are those of tikicpulib.h, and the C++ runtime's own steps of a launch.
var actions = map[string]definition{
	"aclInit":                           {needsNothing, (*Thread).initialize},
	"aclFinalize":                       {needsNothing, (*Thread).finalize},
	"aclrtSetDevice":                    {needsInit, onDevice((*Thread).setDevice)},
	"aclrtResetDevice":                  {needsInit, onDevice((*Thread).resetDevice)},
	"aclrtResetDeviceForce":             {needsInit, onDevice((*Thread).resetDeviceForce)},
	"aclrtCreateContext":                {needsInit, (*Thread).createContext},
	"aclrtDestroyContext":               {needsInit, (*Thread).destroyContext},
	"aclrtSynchronizeDevice":            {needsContext, forever(0, (*Thread).synchronizeDevice)},
	"aclrtSynchronizeDeviceWithTimeout": {needsContext, (*Thread).synchronizeDevice},
	"aclFinalizeReference":              {needsNothing, (*Thread).finalizeReference},

	"aclrtMalloc":              {needsContext, (*Thread).malloc},
	"aclrtMallocAlign32":       {needsContext, (*Thread).malloc},
	"aclrtMallocCached":        {needsContext, (*Thread).malloc},
	"aclrtMallocHost":          {needsContext, (*Thread).mallocHost},
	"aclrtFree":                {needsInit, (*Thread).free},
	"aclrtFreeHost":            {needsInit, (*Thread).freeHost},
	"aclrtFreeWithDevSync":     {needsContext, afterDevice((*Thread).free)},
	"aclrtFreeHostWithDevSync": {needsContext, afterDevice((*Thread).freeHost)},
	"aclrtCmoAsync":            {needsContext, onStream(3, (*Thread).prefetch)},
	"aclrtMallocWithCfg":       {needsContext, (*Thread).malloc},
	"aclrtMallocHostWithCfg":   {needsContext, (*Thread).mallocHost},

	"aclrtMemcpyAsync":              {needsContext, queued((*Thread).linearInStream, 5)},
	"aclrtMemcpy2dAsync":            {needsContext, queued((*Thread).rectangleInStream, 7)},
	"aclrtMemsetAsync":              {needsContext, queued((*Thread).fillingBytes, 4)},
	"aclrtMemcpyAsyncWithCondition": {needsContext, queued((*Thread).linearInStream, 5)},
	"aclrtMemsetD32Async":           {needsContext, queued((*Thread).fillingWords, 4)},
	"aclrtValueWrite":               {needsContext, queued((*Thread).value, 3)},
	"aclrtMemcpyBatchAsync":         {needsContext, batch(queued((*Thread).linear, 5), true)},
	"aclrtMemcpyBatchAsyncV2":       {needsContext, batch(queued((*Thread).linear, 5), false)},

	"aclrtMemcpyToSymbolAsync":   {needsContext, queued(symbolCopy(hostToDevice), 9)},
	"aclrtMemcpyFromSymbolAsync": {needsContext, queued(symbolCopy(deviceToHost), 9)},

	"aclrtCreateStream":                 {needsContext, (*Thread).createStream},
	"aclrtCreateStreamWithConfig":       {needsContext, (*Thread).createStream},
	"aclrtDestroyStream":                {needsContext, (*Thread).destroyStream},
	"aclrtDestroyStreamForce":           {needsContext, (*Thread).destroyStreamForce},
	"aclrtSynchronizeStream":            {needsContext, forever(1, onStream(0, (*Thread).synchronizeStream))},
	"aclrtSynchronizeStreamWithTimeout": {needsContext, onStream(0, (*Thread).synchronizeStream)},

	"aclrtLaunchHostFunc":    {needsContext, (*Thread).launchHostFunction},
	"aclrtSubscribeReport":   {needsContext, onStream(1, (*Thread).subscribe)},
	"aclrtUnSubscribeReport": {needsContext, onStream(1, (*Thread).unsubscribe)},
	"aclrtLaunchCallback":    {needsContext, onStream(2, (*Thread).findReportThread)},
	"aclrtProcessReport":     {needsNothing, (*Thread).refuseReportTimeout},

	"aclrtCreateEvent":                 {needsContext, (*Thread).createEvent},
	"aclrtCreateEventWithFlag":         {needsContext, (*Thread).createEventWithFlag},
	"aclrtCreateEventExWithFlag":       {needsContext, (*Thread).createEventEx},
	"aclrtDestroyEvent":                {needsInit, (*Thread).destroyEvent},
	"aclrtRecordEvent":                 {needsContext, (*Thread).recordEvent},
	"aclrtResetEvent":                  {needsContext, (*Thread).resetEvent},
	"aclrtStreamWaitEvent":             {needsContext, (*Thread).streamWaitEvent},
	"aclrtSynchronizeEvent":            {needsInit, forever(1, (*Thread).synchronizeEvent)},
	"aclrtSynchronizeEventWithTimeout": {needsInit, (*Thread).synchronizeEvent},
	"aclrtRecordEventWithFlag":         {needsContext, (*Thread).recordEvent},
	"aclrtStreamWaitEventWithTimeout":  {needsContext, (*Thread).streamWaitEventWithTimeout},
	"aclrtStreamWaitEventWithFlag":     {needsContext, (*Thread).streamWaitEventWithFlag},

	"aclrtCreateNotify":       {needsContext, (*Thread).createNotify},
	"aclrtDestroyNotify":      {needsInit, (*Thread).destroyNotify},
	"aclrtRecordNotify":       {needsContext, (*Thread).recordNotify},
	"aclrtWaitAndResetNotify": {needsContext, (*Thread).awaitNotify},

	"GmAlloc":             {needsNothing, (*Thread).allocateMirror},
	"GmFree":              {needsNothing, (*Thread).freeMirror},
	"SetKernelMode":       {needsNothing, (*Thread).setKernelMode},
	"SetSysWorkspace":     {needsNothing, (*Thread).setSystemWorkspace},
	"ICPU_SET_TILING_KEY": {needsNothing, (*Thread).setTilingKey},
	"ICPU_RUN_KF":         {needsNothing, (*Thread).beginTestLaunch},
	"endTestLaunch":       {needsContext, (*Thread).endTestLaunch},

	"findKernel":     {needsNothing, (*Thread).findKernel},
	"parameterSizes": {needsNothing, (*Thread).parameterSizes},
	"launch":         {needsNothing, (*Thread).launch},
}

// immediate has the other calls.
var immediate = map[string]definition{
	"aclrtGetDevice":                  {needsInit, (*Thread).getDevice},
	"aclrtSetCurrentContext":          {needsInit, (*Thread).setCurrentContext},
	"aclrtGetCurrentContext":          {needsInit, (*Thread).getCurrentContext},
	"aclrtGetPrimaryCtxState":         {needsNothing, onDevice((*Thread).getDefaultContextState)},
	"aclrtCtxGetCurrentDefaultStream": {needsContext, (*Thread).getNullStream},

	"aclrtGetVersion":               {needsNothing, (*Thread).getVersion},
	"aclrtGetDeviceCount":           {needsNothing, constant(0, 1)},
	"aclrtGetRunMode":               {needsNothing, constant(0, onHost)},
	"aclrtGetSocName":               {needsNothing, (*Thread).getSocName},
	"aclrtGetDeviceInfo":            {needsNothing, (*Thread).getDeviceInfo},
	"GetInstance":                   {needsNothing, (*Thread).choosePart},
	"GetCoreNumAiv":                 {needsNothing, (*Thread).getVectorCores},
	"GetCoreMemSize":                {needsNothing, (*Thread).getCoreMemory},
	"aclrtQueryDeviceStatus":        {needsNothing, onDevice(constant(1, 0))},
	"aclrtGetLogicDevIdByUserDevId": {needsNothing, onDevice(constant(1, 0))},
	"aclrtGetUserDevIdByLogicDevId": {needsNothing, onDevice(constant(1, 0))},
	"aclrtGetLogicDevIdByPhyDevId":  {needsNothing, onDevice(constant(1, 0))},
	"aclrtGetPhyDevIdByLogicDevId":  {needsNothing, onDevice(constant(1, 0))},
	"aclrtGetUserDevIdByPhyDevId":   {needsNothing, onDevice(constant(1, 0))},
	"aclrtGetPhyDevIdByUserDevId":   {needsNothing, onDevice(constant(1, 0))},
	"aclsysGetVersionStr":           {needsNothing, (*Thread).putData},
	"aclsysGetVersionNum":           {needsNothing, (*Thread).putData},
	"aclGetDeviceCapability":        {needsNothing, (*Thread).getCapability},

	"aclrtDeviceSetLimit":                {needsInit, (*Thread).setLimit},
	"aclrtDeviceGetLimit":                {needsInit, (*Thread).getLimit},
	"aclrtSetStreamResLimit":             {needsContext, onStream(0, (*Thread).setStreamCores)},
	"aclrtGetStreamResLimit":             {needsContext, onStream(0, (*Thread).getStreamCores)},
	"aclrtResetStreamResLimit":           {needsContext, onStream(0, (*Thread).resetStreamCores)},
	"aclrtUseStreamResInCurrentThread":   {needsContext, onStream(0, (*Thread).useStreamCores)},
	"aclrtUnuseStreamResInCurrentThread": {needsContext, onStream(0, (*Thread).leaveStreamCores)},
	"aclrtSetDeviceResLimit":             {needsContext, onDevice((*Thread).setDeviceCores)},
	"aclrtGetDeviceResLimit":             {needsNothing, onDevice((*Thread).getDeviceCores)},
	"aclrtResetDeviceResLimit":           {needsNothing, onDevice((*Thread).resetDeviceCores)},
	"aclrtGetDeviceSatMode":              {needsContext, constant(0, overflowToInfinity)},
	"aclrtSetOpExecuteTimeOut":           {needsNothing, setKernelTimeout(time.Second)},
	"aclrtSetOpExecuteTimeOutWithMs":     {needsNothing, setKernelTimeout(time.Millisecond)},
	"aclrtSetOpExecuteTimeOutV2":         {needsNothing, setKernelTimeout(time.Microsecond)},
	"aclrtSetSysParamOpt":                {needsNothing, (*Thread).setProcessOption},
	"aclrtGetSysParamOpt":                {needsNothing, (*Thread).getProcessOption},
	"aclrtCtxSetSysParamOpt":             {needsContext, (*Thread).setContextOption},
	"aclrtCtxGetSysParamOpt":             {needsContext, (*Thread).getContextOption},
	"aclrtSetDeviceSatMode":              {needsContext, (*Thread).setOverflowMode},
	"aclrtSetOpWaitTimeout":              {needsNothing, (*Thread).setWaitTimeout},
	"aclrtGetOpExecuteTimeout":           {needsNothing, (*Thread).getKernelTimeout},
	"aclrtGetResInCurrentThread":         {needsContext, (*Thread).getThreadCores},

	"aclrtGetMemInfo":           {needsContext, (*Thread).getMemInfo},
	"aclrtPointerGetAttributes": {needsNothing, (*Thread).getPointerAttributes},
	"aclrtMemGetAddressRange":   {needsNothing, (*Thread).getAddressRange},
	"aclrtMemFlush":             {needsContext, (*Thread).tendCache},
	"aclrtMemInvalidate":        {needsContext, (*Thread).tendCache},

	"aclrtMemcpy":        {needsContext, now((*Thread).linear)},
	"aclrtMemcpy2d":      {needsContext, now((*Thread).rectangleNow)},
	"aclrtMemset":        {needsContext, now((*Thread).fillingBytes)},
	"aclrtMemsetD32":     {needsContext, now((*Thread).fillingWords)},
	"aclrtMemcpyBatch":   {needsContext, batch(now((*Thread).linear), true)},
	"aclrtMemcpyBatchV2": {needsContext, batch(now((*Thread).linear), false)},

	"aclrtMemcpyToSymbol":   {needsContext, now(symbolCopy(hostToDevice))},
	"aclrtMemcpyFromSymbol": {needsContext, now(symbolCopy(deviceToHost))},
	"aclrtGetSymbolAddress": {needsContext, (*Thread).getSymbolAddress},
	"aclrtGetSymbolSize":    {needsContext, (*Thread).getSymbolSize},
	"aclrtGetFuncBySymbol":  {needsContext, (*Thread).getKernelHandle},

	"aclrtStreamQuery":                  {needsContext, onStream(0, (*Thread).queryStream)},
	"aclrtSetStreamFailureMode":         {needsContext, onStream(0, (*Thread).setFailureMode)},
	"aclrtSetStreamAttribute":           {needsContext, onStream(0, (*Thread).setStreamAttribute)},
	"aclrtGetStreamAttribute":           {needsContext, onStream(0, (*Thread).getStreamAttribute)},
	"aclrtStreamGetId":                  {needsContext, onStream(0, (*Thread).getStreamID)},
	"aclrtStreamGetPriority":            {needsContext, onStream(0, (*Thread).getStreamPriority)},
	"aclrtStreamGetFlags":               {needsContext, onStream(0, (*Thread).getStreamFlags)},
	"aclrtDeviceGetStreamPriorityRange": {needsNothing, (*Thread).getPriorityRange},
	"aclrtGetStreamAvailableNum":        {needsContext, (*Thread).countFreeStreams},

	"aclrtQueryEventStatus":     {needsInit, (*Thread).queryEventStatus},
	"aclrtQueryEvent":           {needsInit, (*Thread).queryEvent},
	"aclrtEventElapsedTime":     {needsInit, (*Thread).elapsedTime},
	"aclrtEventGetTimestamp":    {needsInit, (*Thread).getTimestamp},
	"aclrtQueryEventWaitStatus": {needsInit, (*Thread).queryEventWaits},
	"aclrtGetEventId":           {needsInit, (*Thread).getEventID},
	"aclrtGetEventAvailNum":     {needsContext, (*Thread).countFreeEvents},

	"aclrtGetNotifyId": {needsInit, (*Thread).getNotifyID},

	"aclrtGetLastError":    {needsNothing, (*Thread).getLastError},
	"aclrtPeekAtLastError": {needsNothing, (*Thread).peekAtLastError},
	"aclGetRecentErrMsg":   {needsNothing, (*Thread).getRecentMessages},
}

// onHost is an aclrtRunMode.
const onHost = 1

// constant stores a 32-bit result through the argument of an index.
func constant(index int, value uint32) handler {
	return func(t *Thread, a arguments) *failure { return t.putWords(a[index], value) }
}

// onDevice checks the device's number in the first argument.
func onDevice(run handler) handler {
	return func(t *Thread, a arguments) *failure {
		if failed := checkDevice(a[0]); failed != nil {
			return failed
		}
		return run(t, a)
	}
}

// onStream finds the stream in the argument of an index.
func onStream(index int, run func(*Thread, *stream, arguments) *failure) handler {
	return func(t *Thread, a arguments) *failure {
		s, failed := t.stream(a[index])
		if failed != nil {
			return failed
		}
		return run(t, s, a)
	}
}

// forever gives a call no timeout, in the argument that its twin takes one in.
func forever(index int, run handler) handler {
	return func(t *Thread, a arguments) *failure {
		a[index] = ^uint64(0)
		return run(t, a)
	}
}

// afterDevice makes a call wait for the context's streams first.
func afterDevice(run handler) handler {
	return func(t *Thread, a arguments) *failure {
		if failed := t.waitForContext(t.current, noTimeout); failed != nil {
			return failed
		}
		return run(t, a)
	}
}
