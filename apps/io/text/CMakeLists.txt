target_sources(gpudsp_files PRIVATE table.cc text_file.cc)

find_package(Boost REQUIRED COMPONENTS regex)
find_package(ICU REQUIRED COMPONENTS uc)
target_link_libraries(gpudsp_files PRIVATE Boost::regex ICU::uc)
