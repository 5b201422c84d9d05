# heapreel.js and heapreel.wasm, which web/build.js puts into the page. A worker calls main once for
# each command.
target_link_options(heapreel PRIVATE -O1 -g0 -sMODULARIZE -sENVIRONMENT=worker -sINVOKE_RUN=0
                    -sALLOW_MEMORY_GROWTH -sTOTAL_STACK=8MB -sINITIAL_MEMORY=32MB -sDYNAMIC_EXECUTION=0
                    -sEXPORTED_RUNTIME_METHODS=FS,UTF8ToString,callMain,stackSave,stackRestore)
