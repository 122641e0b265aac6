//! The types of OpenCL's C interface, as far as the layer tells them apart.

/// Any OpenCL object. The layer never looks inside one.
pub type Handle = usize;
pub type VoidPointer = *mut std::ffi::c_void;
/// The address of a function of any type, or zero.
pub type Callback = usize;
pub type ImageFormat = opencl_sys::cl_image_format;
pub type ImageDesc = opencl_sys::cl_image_desc;
