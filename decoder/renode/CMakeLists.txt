# The scripts lie in the same place relative to the command in the build folder as when installed.
foreach(script run_firmware.py platform_text.py)
  configure_file(${script} "${PROJECT_BINARY_DIR}/lib/tickprof/${script}" COPYONLY)
  install(FILES ${script} DESTINATION lib/tickprof)
endforeach()
