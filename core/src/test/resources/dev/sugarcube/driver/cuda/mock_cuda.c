/*
 * A libcuda without a GPU. Work runs only when it is waited for, in a random order that streams, events and graphs
 * allow. Every kernel is the same one: to[i] = from[i] + 31 * to[i], for the first two addresses among its arguments.
 * It is compiled against cuda.h, which checks each signature.
 */
#include <cuda.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX = 4096, NAME = 64 };
typedef enum { KERNEL, COPY, FILL, RECORD, WAIT, GRAPH } Kind;

typedef struct Mark { int reached; double millis; } Mark;
typedef struct Op {
    Kind kind;
    char *from, *to;
    size_t count;
    unsigned word;
    CUfunction function;
    Mark *mark;
    struct CUgraph_st *graph;
    struct Op *next;
} Op;

struct CUstream_st { Op *first, *last; };
struct CUevent_st { Mark *mark; int timed; };
struct CUgraphNode_st { Op op; int needs[64], need_count, done; };
struct CUgraph_st { struct CUgraphNode_st nodes[256]; int count; };
struct CUfunc_st { int unloaded; };
struct CUlinkState_st { char *log; };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __thread int contexts_pushed;
static struct State {
    struct { char name[NAME]; long value; } values[256];
    struct { char *start; size_t bytes; } memory[MAX];
    CUstream streams[MAX];
    int stream_count;
    char failing[NAME];
    int passing, error;
} state;

/* Counters of calls, and the options of the imitated machine. */
static long *value(const char *name) {
    int i = 0;
    while (state.values[i].name[0] && strcmp(state.values[i].name, name)) i++;
    strcpy(state.values[i].name, name);
    return &state.values[i].value;
}

static int unlock(int *held) { return *held && pthread_mutex_unlock(&lock); }
#define LOCKED int held __attribute__((cleanup(unlock))) = !pthread_mutex_lock(&lock)

void mock_reset(void) {
    LOCKED;
    memset(&state, 0, sizeof state);
    *value("devices") = 1;
    *value("architecture") = 90;
    *value("version") = 12040;
    srand(1);
}
long mock_get(const char *name) { LOCKED; return *value(name); }
void mock_set(const char *name, long to) { LOCKED; *value(name) = to; }
void mock_fail(const char *function, int passing, int error) {
    LOCKED;
    strcpy(state.failing, function);
    state.passing = passing;
    state.error = error;
}

static CUresult violation(const char *what) {
    fprintf(stderr, "The mock of libcuda was misused: %s\n", what);
    ++*value("violations");
    return CUDA_ERROR_INVALID_VALUE;
}

static CUresult begin(const char *function, int needs_context) {
    ++*value(function);
    if (needs_context && !contexts_pushed) return violation(function);
    if (!strcmp(state.failing, function) && state.passing-- == 0) {
        *value("lost") = state.error == CUDA_ERROR_ILLEGAL_ADDRESS;
        return state.error;
    }
    return needs_context && *value("lost") ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS;
}
#define BEGIN(needs_context) LOCKED; CUresult early = begin(__func__, needs_context); if (early) return early
#define MADE return ++*value("live"), CUDA_SUCCESS
#define FREED return --*value("live"), CUDA_SUCCESS

static int owner_of(const char *address, size_t bytes) {
    for (int i = 0; i < MAX; i++) {
        if (address >= state.memory[i].start && address + bytes <= state.memory[i].start + state.memory[i].bytes) return i;
    }
    return -1;
}

static void run(Op *op);

static void run_graph(CUgraph graph) {
    for (int left = graph->count; left > 0;) {
        CUgraphNode node = &graph->nodes[rand() % graph->count];
        int ready = !node->done;
        for (int i = 0; i < node->need_count; i++) ready &= graph->nodes[node->needs[i]].done;
        if (ready) run(&node->op), node->done = 1, left--;
    }
    free(graph);
}

static void run(Op *op) {
    size_t bytes = op->kind == COPY ? op->count : 4 * op->count;
    if (op->to && (owner_of(op->to, bytes) < 0 || (op->from && owner_of(op->from, bytes) < 0))) {
        violation("work on memory that is not allocated");
        return;
    }
    if (op->kind == KERNEL && op->function->unloaded) violation("a kernel ran after it was unloaded");
    unsigned *to = (unsigned *) op->to, *from = (unsigned *) op->from;
    for (size_t i = 0; op->kind == KERNEL && i < op->count; i++) to[i] = from[i] + 31 * to[i];
    for (size_t i = 0; op->kind == FILL && i < op->count; i++) to[i] = op->word;
    if (op->kind == COPY) memcpy(to, from, bytes);
    if (op->kind == GRAPH) run_graph(op->graph);
    /* A kernel takes a millisecond on the imitated clock. */
    *value("millis") += op->kind == KERNEL;
    if (op->kind == RECORD) *op->mark = (Mark) {1, *value("millis")};
}

/* Runs the next work of some stream, if any can run. */
static int advance(void) {
    for (int i = 0, start = rand() % MAX; i < state.stream_count; i++) {
        CUstream stream = state.streams[(start + i) % state.stream_count];
        Op *op = stream->first;
        if (op && !(op->kind == WAIT && !op->mark->reached) && !(op->kind == KERNEL && *value("kernels held"))) {
            stream->first = op->next;
            run(op);
            free(op);
            return 1;
        }
    }
    return 0;
}

static CUresult enqueue(CUstream stream, Op op) {
    Op *copy = memcpy(malloc(sizeof op), &op, sizeof op);
    *(stream->first ? &stream->last->next : &stream->first) = copy;
    stream->last = copy;
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) { BEGIN(0); return *value("devices") ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE; }
CUresult cuDriverGetVersion(int *version) { BEGIN(0); *version = *value("version"); return CUDA_SUCCESS; }
CUresult cuGetErrorName(CUresult error, const char **name) {
    *name = error == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "CUDA_ERROR_PLANNED";
    return CUDA_SUCCESS;
}
CUresult cuGetErrorString(CUresult error, const char **text) { *text = "the planned failure"; return CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int *count) { BEGIN(0); *count = *value("devices"); return CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { *device = ordinal; return CUDA_SUCCESS; }
CUresult cuDeviceGetName(char *name, int bytes, CUdevice device) { strncpy(name, "Mock GPU", bytes); return CUDA_SUCCESS; }
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) { *bytes = 1L << 32; return CUDA_SUCCESS; }

CUresult cuDeviceGetAttribute(int *out, CUdevice_attribute attribute, CUdevice device) {
    BEGIN(0);
    switch (attribute) {
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *out = *value("architecture") / 10; break;
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *out = *value("architecture") % 10; break;
        case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *out = 1024; break;
        case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y: case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: *out = 65535; break;
        case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *out = 96 << 10; break;
        case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING: *out = 1; break;
        case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT: *out = *value("watchdog"); break;
        case CU_DEVICE_ATTRIBUTE_INTEGRATED: *out = 0; break;
        default: return violation("an unknown attribute of a device");
    }
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    BEGIN(0);
    *context = (CUcontext) &state;
    ++*value("contexts");
    MADE;
}
CUresult cuDevicePrimaryCtxRelease(CUdevice device) { BEGIN(0); --*value("contexts"); FREED; }
CUresult cuCtxPushCurrent(CUcontext context) { BEGIN(0); contexts_pushed++; MADE; }
CUresult cuCtxPopCurrent(CUcontext *context) {
    BEGIN(0);
    if (contexts_pushed-- == 0) return violation("a context was popped on another thread");
    FREED;
}

static CUresult allocate(void **address, size_t bytes) {
    int i = 0;
    while (state.memory[i].start) i++;
    *address = state.memory[i].start = memset(aligned_alloc(256, (bytes + 255) / 256 * 256), 0xAB, bytes);
    state.memory[i].bytes = bytes;
    MADE;
}
static CUresult release(void *address) {
    int i = owner_of(address, 1);
    if (i < 0 || state.memory[i].start != address) return violation("memory was freed twice");
    memset(&state.memory[i], 0, sizeof state.memory[i]);
    free(address);
    FREED;
}
CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) { BEGIN(1); return allocate((void **) address, bytes); }
CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned flags) { BEGIN(1); return allocate(address, bytes); }
CUresult cuMemFree(CUdeviceptr address) { BEGIN(1); return release((void *) address); }
CUresult cuMemFreeHost(void *address) { BEGIN(1); return release(address); }

CUresult cuPointerGetAttribute(void *out, CUpointer_attribute attribute, CUdeviceptr address) {
    BEGIN(1);
    int i = owner_of((char *) address, 1);
    if (i < 0) return CUDA_ERROR_INVALID_VALUE;
    switch (attribute) {
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: *(unsigned *) out = CU_MEMORYTYPE_DEVICE; break;
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: *(int *) out = 0; break;
        case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: *(char **) out = state.memory[i].start; break;
        case CU_POINTER_ATTRIBUTE_RANGE_SIZE: *(size_t *) out = state.memory[i].bytes; break;
        default: return violation("an unknown attribute of a pointer");
    }
    return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    BEGIN(1);
    return enqueue(stream, (Op) {COPY, (char *) from, (char *) to, bytes});
}
CUresult cuMemsetD32Async(CUdeviceptr to, unsigned word, size_t count, CUstream stream) {
    BEGIN(1);
    return enqueue(stream, (Op) {FILL, NULL, (char *) to, count, word});
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    BEGIN(1);
    *stream = state.streams[state.stream_count++] = calloc(1, sizeof **stream);
    MADE;
}
CUresult cuStreamDestroy(CUstream stream) { BEGIN(1); FREED; }
CUresult cuStreamSynchronize(CUstream stream) {
    BEGIN(1);
    while (stream->first && advance()) {}
    return stream->first ? violation("a stream can never finish") : CUDA_SUCCESS;
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    BEGIN(1);
    if (!event || !event->mark) return violation("a wait for an event that was never recorded");
    return enqueue(stream, (Op) {WAIT, .mark = event->mark});
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    BEGIN(1);
    *event = calloc(1, sizeof **event);
    (*event)->timed = !(flags & CU_EVENT_DISABLE_TIMING);
    MADE;
}
CUresult cuEventDestroy(CUevent event) { BEGIN(1); FREED; }
CUresult cuEventRecord(CUevent event, CUstream stream) {
    BEGIN(1);
    event->mark = calloc(1, sizeof(Mark));
    return enqueue(stream, (Op) {RECORD, .mark = event->mark});
}
CUresult cuEventQuery(CUevent event) {
    BEGIN(1);
    while (!event->mark->reached && !*value("device held") && advance()) {}
    return event->mark->reached ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}
CUresult cuEventElapsedTime(float *millis, CUevent start, CUevent end) {
    BEGIN(1);
    if (!start->timed || !end->timed || !start->mark->reached || !end->mark->reached) return violation(__func__);
    *millis = end->mark->millis - start->mark->millis;
    return CUDA_SUCCESS;
}

CUresult cuLinkCreate(unsigned count, CUjit_option *options, void **values, CUlinkState *link) {
    BEGIN(1);
    *link = calloc(1, sizeof **link);
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER) (*link)->log = values[i];
        if (options[i] == CU_JIT_GENERATE_LINE_INFO) *value("line information") = (long) values[i];
    }
    MADE;
}
CUresult cuLinkAddData(CUlinkState link, CUjitInputType type, void *data, size_t bytes, const char *name,
        unsigned count, CUjit_option *options, void **values) {
    strcpy(link->log, "the compiler's log");
    BEGIN(1);
    *value("lines") = strstr(data, ".loc ") != NULL;
    return type == CU_JIT_INPUT_PTX && strlen(data) == bytes - 1 ? CUDA_SUCCESS : violation("not PTX");
}
CUresult cuLinkComplete(CUlinkState link, void **cubin, size_t *bytes) {
    BEGIN(1);
    *cubin = "cubin";
    *bytes = sizeof "cubin";
    return CUDA_SUCCESS;
}
CUresult cuLinkDestroy(CUlinkState link) { BEGIN(1); FREED; }

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    BEGIN(1);
    if (strcmp(image, "cubin")) return violation("not a cubin");
    *module = calloc(1, sizeof(struct CUfunc_st));
    MADE;
}
CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values) {
    BEGIN(1);
    if (!strstr(image, ".entry")) return violation("not PTX");
    *module = calloc(1, sizeof(struct CUfunc_st));
    MADE;
}
CUresult cuModuleUnload(CUmodule module) { BEGIN(1); ((CUfunction) module)->unloaded = 1; FREED; }
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    BEGIN(1);
    *function = (CUfunction) module;
    return CUDA_SUCCESS;
}
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int to) {
    BEGIN(1);
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) *value("shared bytes") = to;
    return CUDA_SUCCESS;
}
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int size, size_t shared) {
    BEGIN(1);
    *blocks = 1;
    return CUDA_SUCCESS;
}

static Op kernel(CUfunction function, size_t threads, void **parameters) {
    char **addresses = parameters[0];
    return (Op) {KERNEL, addresses[1], addresses[0], threads, .function = function};
}
static unsigned bytes_of(CUtensorMapDataType type) {
    return type == CU_TENSOR_MAP_DATA_TYPE_UINT8 ? 1 : type == CU_TENSOR_MAP_DATA_TYPE_UINT16 ? 2
        : type == CU_TENSOR_MAP_DATA_TYPE_UINT64 ? 8 : 4;
}
/* Checks what cuda.h demands of a map, and tells the last one's numbers. */
CUresult cuTensorMapEncodeTiled(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *address,
        const cuuint64_t *sizes, const cuuint64_t *strides, const cuuint32_t *box, const cuuint32_t *steps,
        CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
        CUtensorMapFloatOOBfill fill) {
    BEGIN(0);
    if ((size_t) map % 64 || (size_t) address % 16 || rank != 3 || fill) return violation("a bad tensor map");
    for (unsigned i = 0; i < rank; i++) {
        if (!sizes[i] || !box[i] || box[i] > 256 || steps[i] != 1 || (i && strides[i - 1] % 16)) {
            return violation("a bad axis of a tensor map");
        }
    }
    if (box[0] * bytes_of(type) != 16u << swizzle) return violation("a bad swizzle");
    *value("map width") = sizes[0];
    *value("map lines") = sizes[1];
    *value("map planes") = sizes[2];
    *value("map stride") = strides[0];
    return CUDA_SUCCESS;
}
CUresult cuTensorMapEncodeIm2col(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *address,
        const cuuint64_t *sizes, const cuuint64_t *strides, const int *lower, const int *upper, cuuint32_t channels,
        cuuint32_t pixels, const cuuint32_t *steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
        CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
    BEGIN(0);
    if ((size_t) map % 64 || (size_t) address % 16 || rank < 3 || rank > 5 || fill) return violation("a bad im2col map");
    if (channels * bytes_of(type) != 16u << swizzle || pixels > 1024) return violation("a bad im2col box");
    long half = 1L << (16 / (rank - 2) - 1), windows = sizes[rank - 1];
    for (unsigned i = 0; i < rank; i++) {
        if (!sizes[i] || !steps[i] || steps[i] > 8 || (i && strides[i - 1] % 16)) return violation("a bad im2col axis");
    }
    for (unsigned i = 0; i + 2 < rank; i++) {
        long room = (long) sizes[i + 1] + upper[i] - lower[i];
        if (lower[i] < -half || lower[i] >= half || upper[i] < -half || upper[i] >= half || room < 1) {
            return violation("a bad im2col corner");
        }
        windows *= (room - 1) / steps[i + 1] + 1;
    }
    *value("map width") = sizes[0];
    *value("map windows") = windows;
    return CUDA_SUCCESS;
}
CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned size_x, unsigned size_y,
        unsigned size_z, unsigned shared, CUstream stream, void **parameters, void **extra) {
    BEGIN(1);
    return enqueue(stream, kernel(function, (size_t) x * y * z * size_x * size_y * size_z, parameters));
}

static Op kernel_node(const CUDA_KERNEL_NODE_PARAMS *p) {
    size_t blocks = (size_t) p->gridDimX * p->gridDimY * p->gridDimZ;
    return kernel(p->func, blocks * p->blockDimX * p->blockDimY * p->blockDimZ, p->kernelParams);
}
static CUresult add_node(CUgraphNode *node, CUgraph graph, const CUgraphNode *needs, size_t count, Op op) {
    *node = &graph->nodes[graph->count++];
    **node = (struct CUgraphNode_st) {op, .need_count = count};
    for (size_t i = 0; i < count; i++) {
        (*node)->needs[i] = needs[i] - graph->nodes;
        for (size_t j = 0; j < i; j++) if (needs[j] == needs[i]) return violation("an edge twice");
    }
    *value("edges") += count;
    return CUDA_SUCCESS;
}
CUresult cuGraphCreate(CUgraph *graph, unsigned flags) { BEGIN(1); *graph = calloc(1, sizeof **graph); MADE; }
CUresult cuGraphDestroy(CUgraph graph) { BEGIN(1); free(graph); FREED; }
CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *needs, size_t count,
        const CUDA_KERNEL_NODE_PARAMS *p) {
    BEGIN(1);
    return add_node(node, graph, needs, count, kernel_node(p));
}
CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *needs, size_t count,
        const CUDA_MEMCPY3D *p, CUcontext context) {
    BEGIN(1);
    Op op = {COPY, (char *) p->srcDevice, (char *) p->dstDevice, p->WidthInBytes * p->Height * p->Depth};
    return add_node(node, graph, needs, count, op);
}
CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *needs, size_t count,
        const CUDA_MEMSET_NODE_PARAMS *p, CUcontext context) {
    BEGIN(1);
    Op op = {FILL, NULL, (char *) p->dst, p->width * p->height * p->elementSize / 4, p->value};
    return add_node(node, graph, needs, count, op);
}

/* An executable graph is its graph, which a launch copies. */
CUresult cuGraphInstantiate(CUgraphExec *executable, CUgraph graph, unsigned long long flags) {
    BEGIN(1);
    *executable = (CUgraphExec) graph;
    MADE;
}
CUresult cuGraphExecDestroy(CUgraphExec executable) { BEGIN(1); FREED; }
CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *p) {
    BEGIN(1);
    node->op = kernel_node(p);
    return CUDA_SUCCESS;
}
CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
    BEGIN(1);
    CUgraph copy = memcpy(malloc(sizeof *copy), executable, sizeof *copy);
    return enqueue(stream, (Op) {GRAPH, .graph = copy});
}
