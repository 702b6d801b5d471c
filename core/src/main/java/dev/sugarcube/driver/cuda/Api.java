package dev.sugarcube.driver.cuda;

/** The functions of the CUDA driver API that are called, by the symbols that {@code cuda.h} maps their names to. */
enum Api {
    INIT("cuInit"),
    DRIVER_GET_VERSION("cuDriverGetVersion"),
    GET_ERROR_NAME("cuGetErrorName"),
    GET_ERROR_STRING("cuGetErrorString"),
    DEVICE_GET_COUNT("cuDeviceGetCount"),
    DEVICE_GET("cuDeviceGet"),
    DEVICE_GET_NAME("cuDeviceGetName"),
    DEVICE_GET_ATTRIBUTE("cuDeviceGetAttribute"),
    DEVICE_TOTAL_MEM("cuDeviceTotalMem_v2"),
    DEVICE_PRIMARY_CTX_RETAIN("cuDevicePrimaryCtxRetain"),
    DEVICE_PRIMARY_CTX_RELEASE("cuDevicePrimaryCtxRelease_v2"),
    CTX_PUSH_CURRENT("cuCtxPushCurrent_v2"),
    CTX_POP_CURRENT("cuCtxPopCurrent_v2"),
    MEM_ALLOC("cuMemAlloc_v2"),
    MEM_FREE("cuMemFree_v2"),
    MEM_HOST_ALLOC("cuMemHostAlloc"),
    MEM_FREE_HOST("cuMemFreeHost"),
    POINTER_GET_ATTRIBUTE("cuPointerGetAttribute"),
    MEMCPY_ASYNC("cuMemcpyAsync"),
    MEMSET_D32_ASYNC("cuMemsetD32Async"),
    STREAM_CREATE("cuStreamCreate"),
    STREAM_DESTROY("cuStreamDestroy_v2"),
    STREAM_WAIT_EVENT("cuStreamWaitEvent"),
    STREAM_SYNCHRONIZE("cuStreamSynchronize"),
    EVENT_CREATE("cuEventCreate"),
    EVENT_DESTROY("cuEventDestroy_v2"),
    EVENT_RECORD("cuEventRecord"),
    EVENT_QUERY("cuEventQuery"),
    EVENT_ELAPSED_TIME("cuEventElapsedTime"),
    LINK_CREATE("cuLinkCreate_v2"),
    LINK_ADD_DATA("cuLinkAddData_v2"),
    LINK_COMPLETE("cuLinkComplete"),
    LINK_DESTROY("cuLinkDestroy"),
    MODULE_LOAD_DATA("cuModuleLoadData"),
    MODULE_LOAD_DATA_EX("cuModuleLoadDataEx"),
    MODULE_UNLOAD("cuModuleUnload"),
    MODULE_GET_FUNCTION("cuModuleGetFunction"),
    FUNC_SET_ATTRIBUTE("cuFuncSetAttribute"),
    OCCUPANCY("cuOccupancyMaxActiveBlocksPerMultiprocessor"),
    TENSOR_MAP_ENCODE_TILED("cuTensorMapEncodeTiled"),
    TENSOR_MAP_ENCODE_IM2COL("cuTensorMapEncodeIm2col"),
    LAUNCH_KERNEL("cuLaunchKernel"),
    GRAPH_CREATE("cuGraphCreate"),
    GRAPH_DESTROY("cuGraphDestroy"),
    GRAPH_ADD_KERNEL_NODE("cuGraphAddKernelNode_v2"),
    GRAPH_ADD_MEMCPY_NODE("cuGraphAddMemcpyNode"),
    GRAPH_ADD_MEMSET_NODE("cuGraphAddMemsetNode"),
    GRAPH_INSTANTIATE_WITH_FLAGS("cuGraphInstantiateWithFlags"),
    GRAPH_EXEC_KERNEL_NODE_SET_PARAMS("cuGraphExecKernelNodeSetParams_v2"),
    GRAPH_LAUNCH("cuGraphLaunch"),
    GRAPH_EXEC_DESTROY("cuGraphExecDestroy");

    final String symbol;

    Api(String symbol) {
        this.symbol = symbol;
    }
}
