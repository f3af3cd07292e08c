# shellcheck shell=bash disable=SC2154
# How build-libraries makes each package, from inside its source. Codecs get -O2 and the rest -O1,
# which compiles in half the time.

build_zlib() {
    by_hand z -O2 ./*.c
    cp zlib.h zconf.h "$prefix/include"
}

build_xxhash() {
    by_hand xxhash -O2 xxhash.c
    cp xxhash.h "$prefix/include"
}

build_libzstd() {
    by_hand zstd -O2 lib/{common,compress,decompress}/*.[cS]
    cp lib/zstd.h lib/zstd_errors.h "$prefix/include"
}

build_libdeflate() {
    by_hand deflate -O2 lib/*.c lib/x86/*.c
    cp libdeflate.h "$prefix/include"
}

build_libpng1_6() {
    cp scripts/pnglibconf.h.prebuilt pnglibconf.h
    by_hand png "-O2 -DPNG_INTEL_SSE -I$prefix/include" intel/*.c \
        png{,error,get,mem,pread,read,rio,rtran,rutil,set,trans,wio,write,wtran,wutil}.c
    cp png.h pngconf.h pnglibconf.h "$prefix/include"
}

build_jansson() {
    with_cmake . '-O2 -D__USE_MINGW_ANSI_STDIO' -DJANSSON_BUILD_DOCS=OFF -DJANSSON_EXAMPLES=OFF \
        -DJANSSON_WITHOUT_TESTS=ON
}

build_check() {
    with_cmake . '-O1 -D__USE_MINGW_ANSI_STDIO'
    rm -f "$prefix"/*/libcheck.dll*
}

build_libjpeg_turbo() {
    with_cmake . -O2 -DENABLE_SHARED=OFF -DWITH_TURBOJPEG=OFF -DWITH_SIMD=OFF
}

build_meshoptimizer() {
    by_hand meshoptimizer '-O2 -fno-exceptions' src/*.cpp
    cp src/meshoptimizer.h "$prefix/include"
}

build_openjpeg2() {
    with_cmake . -O2 -DBUILD_CODEC=OFF
}

build_lerc() {
    with_cmake . '-O1 -DLERC_STATIC'
}

build_tiff() {
    with_cmake . '-O2 -DLERC_STATIC' -Dtiff-{tools,tests,contrib,docs}=OFF -Dcxx=OFF
}

build_imath() {
    with_cmake . -O1
}

# Only its C core.
build_openexr() {
    configure_cmake . -O2 -DOPENEXR_{BUILD_TOOLS,INSTALL_EXAMPLES}=OFF -DOPENEXR_LIB_SUFFIX=
    ninja -C cross OpenEXRCore
    cp cross/src/lib/OpenEXRCore/libOpenEXRCore.a "$prefix/lib"
    cp src/lib/OpenEXRCore/openexr*.h cross/cmake/OpenEXRConfig.h "$prefix/include"
}

build_sqlite3() {
    ./configure --disable-tcl
    make sqlite3.c
    by_hand sqlite3 '-O1 -DSQLITE_ENABLE_RTREE -DSQLITE_ENABLE_COLUMN_METADATA' sqlite3.c
    cp sqlite3.h sqlite3ext.h "$prefix/include"
}

build_expat() {
    # Debian's patches compare this with 1.
    sed -i 's/^#cmakedefine XML_DTD$/& 1/' expat/expat_config.h.cmake
    with_cmake expat -O1 -DEXPAT_{BUILD_{TOOLS,EXAMPLES,TESTS,DOCS},SHARED_LIBS}=OFF
}

build_proj() {
    with_cmake . -O1 -DCMAKE_UNITY_BUILD=ON -DBUILD_APPS=OFF \
        -DENABLE_CURL=OFF -DEMBED_RESOURCE_FILES=OFF -DNLOHMANN_JSON_ORIGIN=internal \
        -DENABLE_TIFF=OFF
}

build_gdal() {
    local raster=(AAIGRID AIGRID BMP DTED ERS GIF GSG GTIFF GXF HF2 HFA IDRISI JP2OPENJPEG JPEG
        LEVELLER PNG RAW SAGA SIGDEM SRTMHGT TERRAGEN USGSDEM VRT XYZ ZMAP)
    local vector=(AVC CSV GEOJSON GPKG GPX KML OSM SHAPE SQLITE VRT)
    local used=(DEFLATE EXPAT JPEG LERC OPENJPEG PNG SQLITE3 TIFF ZLIB ZSTD) settings=() each
    for each in "${raster[@]}"; do settings+=("-DGDAL_ENABLE_DRIVER_$each=ON"); done
    for each in "${vector[@]}"; do settings+=("-DOGR_ENABLE_DRIVER_$each=ON"); done
    for each in "${used[@]}"; do settings+=("-DGDAL_USE_$each=ON"); done
    # Files compile much faster together, but in these parts their private names clash.
    local apart='cpl alg ogr appslib geotiff gdal_GTIFF gdal_raw'
    echo "set_target_properties($apart PROPERTIES UNITY_BUILD OFF)" >>CMakeLists.txt
    with_cmake . '-O1 -DLERC_STATIC -DXML_STATIC -DOPJ_STATIC -DPROJ_DLL=' "${settings[@]}" \
        -DCMAKE_CXX_COMPILER_LAUNCHER="$sources/compile-gdal" \
        -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=24 -DBUILD_SHARED_LIBS=ON \
        -D{GDAL,OGR}_BUILD_OPTIONAL_DRIVERS=OFF -DGDAL_USE_EXTERNAL_LIBS=OFF -DENABLE_GNM=OFF \
        -DGDAL_USE_JPEG12_INTERNAL=OFF -DBUILD_{APPS,PYTHON_BINDINGS}=OFF \
        -DGDAL_FIND_PACKAGE_PROJ_MODE=MODULE -DCMAKE_SHARED_LINKER_FLAGS='-static -s' \
        -DCMAKE_CXX_STANDARD_LIBRARIES="-L$prefix/lib -lsqlite3 -lLerc -lzstd -ldeflate -ljpeg -lz \
            -lws2_32 -lshell32 -lole32 -loleaut32 -luuid -ladvapi32 -lpsapi"
}
